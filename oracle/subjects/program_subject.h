#pragma once

#include <memory>

#include "oracle/interface/subject.h"
#include "oracle/run/examination.h"

namespace cushrink {

// Judges a candidate by building all of it both ways with nvcc and running both. The examination must have run the
// program and found a fault. Takes one round of experiments, to learn what cures it.
std::unique_ptr<Subject> make_program_subject(const Examination& examination);

std::unique_ptr<Subject> restore_program_subject(const Settings& settings, const nlohmann::json& identity);

}  // namespace cushrink

#pragma once

#include "oracle/run/comparison.h"
#include "oracle/subjects/cuda_subject.h"

namespace cushrink {

// Judges a candidate by building all of it and running it.
std::shared_ptr<CudaSubject> make_program_subject(const Settings& settings, Fault fault, Baseline baseline);

std::shared_ptr<CudaSubject> restore_program_subject(const Settings& settings, const nlohmann::json& identity);

}  // namespace cushrink

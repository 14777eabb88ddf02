#pragma once

#include "oracle/run/comparison.h"
#include "oracle/subjects/cuda_subject.h"

namespace cushrink {

// Judges a candidate by building all of it and running it. Given the program that the search starts from, it finds out
// at once whether Clang's likeness can do that.
std::shared_ptr<CudaSubject> make_program_subject(const Settings& settings, Fault fault, Baseline baseline,
                                                  const std::optional<Source>& first = {});

std::shared_ptr<CudaSubject> restore_program_subject(const Settings& settings, const nlohmann::json& identity);

}  // namespace cushrink

#pragma once

#include <memory>
#include <optional>

#include "oracle/run/stages/failed_build.h"
#include "oracle/subjects/cuda_subject.h"

namespace cushrink {

// The subject accepts a candidate on which the same stage fails with the same signature. The source is one kernel's
// code where that is enough. Throws EnvironmentError if no stage fails.
Start start_with_compilation(const Examination& examination, const std::optional<compilation::Identity>& identity);
std::shared_ptr<CudaSubject> restore_compilation_subject(const Settings& settings, const nlohmann::json& identity);

// The source with the text of its headers in place of its #include lines, and its macros expanded. Nothing if it has no
// #include, or if that loses the failure.
std::optional<Source> inline_headers(const Source& source, const Settings& settings,
                                     const compilation::Identity& identity);

}  // namespace cushrink

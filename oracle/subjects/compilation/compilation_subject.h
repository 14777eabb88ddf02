#pragma once

#include <memory>
#include <optional>

#include "oracle/run/stages/failure.h"
#include "oracle/subjects/choose_subject.h"

namespace cushrink {

// Runs nvcc's stages one by one on the examined program. Nothing if none fails.
std::optional<CompilerFailure> find_compiler_failure(const Examination& examination);

// The subject accepts a candidate on which the same stage fails with the same signature. The source is one kernel's
// code where that is enough. Throws EnvironmentError if no stage fails.
Start start_with_compilation(const Examination& examination);
std::unique_ptr<Subject> restore_compilation_subject(const Settings& settings, const nlohmann::json& identity);

// The source with the text of its headers in place of its #include lines, and its macros expanded. Nothing if it has no
// #include, or if that loses the failure of this compilation subject.
std::optional<Source> inline_headers(const Source& source, const Settings& settings, const Subject& subject);

}  // namespace cushrink

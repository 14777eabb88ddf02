#pragma once

#include <sys/types.h>

namespace cushrink::recorder {

// Above the kernel's highest, so that it never names another process.
inline constexpr pid_t pinned_process_id = 4'200'000;

// Traces, once, that the program has read something that can change between runs. `name` must be a literal.
void note_source(const char* name, bool pinned);

}  // namespace cushrink::recorder

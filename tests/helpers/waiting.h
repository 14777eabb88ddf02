#pragma once

#include <functional>

namespace cushrink::testing {

// Whether the condition comes true within a time that even a crowded machine keeps.
bool eventually(const std::function<bool()>& condition);

// A zombie is not alive.
bool is_alive(int process);

}  // namespace cushrink::testing

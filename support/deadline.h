#pragma once

#include <chrono>

namespace cushrink {

// Until the stop that stop_after() has set. Infinite if there is none.
std::chrono::duration<double> time_left();

}  // namespace cushrink

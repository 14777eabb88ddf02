#pragma once

#include <functional>

#include "oracle/run/examination.h"

// Output that differs for a reason on the host is no fault: a seed, a clock, a process's number, a query of a kernel's
// attributes. Each test gives the reason, as a clause, if it holds.
namespace cushrink {

// Only numbers that look like timings differ, and they still do once the device's data is the same.
std::optional<std::string> is_timing(const Examination& examination, Testbed& program);

// One build's output changes from run to run, though the device's part in it cannot.
std::optional<std::string> varies_on_the_host(const Examination& examination, Testbed& program);

// The device computes the same in both builds. `launches_agree` is asked if it prints.
std::optional<std::string> spares_the_device(const Examination& examination,
                                             const std::function<bool()>& launches_agree);

// Turns the divergence into a note.
void leave_to_the_host(Examination& examination, const std::string& reason);

}  // namespace cushrink

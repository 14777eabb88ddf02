#pragma once

#include "oracle/run/checker.h"
#include "oracle/run/examination.h"
#include "support/parallel.h"

// For a program whose first debug run was cut off. Each gives a check only if its findings make the program's end not
// worth the wait.
namespace cushrink {

// A program that the emulator would take minutes for may still have a fault in the first blocks of a kernel.
std::optional<Check> look_ahead_on_emulator(ProgramTestbed& testbed);

// `checking` is the emulator's run of the program's start. Leaves in the examination what it takes to record the
// scout's launches again.
std::optional<Check> look_ahead_on_gpu(Examination& so_far, const Task<Check>& checking, const Scout& scout,
                                       const std::function<bool()>& have_ended);

}  // namespace cushrink

#pragma once

#include <string_view>
#include <vector>

#include "oracle/run/trace.h"

// A run may have several processes, such as MPI's ranks or the steps of a script, which all append to one trace.
namespace cushrink {

// The lines of each process, by rank and then in the order in which they began.
std::vector<std::vector<std::string_view>> lines_by_process(std::string_view trace);

// The first process that launches a kernel leads: its launches keep their numbers, and the steps and the snapshot are
// its own. The others' launches follow. What they found is counted to the leader's launch of that kernel, if it has
// one.
Trace merge_processes(std::vector<Trace> processes);

}  // namespace cushrink

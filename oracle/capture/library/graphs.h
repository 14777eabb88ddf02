#pragma once

#include <cuda.h>

// A graph's kernels cannot be stopped at. So the first launch of a graph that holds watched kernels is made in pieces,
// with each such kernel recorded between two of them. Called under the lock of cupti.cpp.
namespace cushrink::capture {

void note_graph(CUgraphExec executable, CUgraph graph);

// For one that has changed or gone.
void forget_graph(CUgraphExec executable);

// Does the launch's work if it is to be recorded, and returns what is left for the driver to launch.
CUgraphExec launch_in_pieces(CUgraphExec executable, CUstream stream);

}  // namespace cushrink::capture

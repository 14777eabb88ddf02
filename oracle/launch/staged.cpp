#include "oracle/launch/staged.h"

namespace cushrink::launch {

Staged::Staged(LaunchWorkers& workers, Compiler compiler, const Source& source, Harness read)
    : harness(std::move(read)), code(workers, compiler, source, harness) {
  const Code& debug = code.get({});
  launch = debug.built ? workers.stage(debug) : TypedLaunch{.refusal = "it does not compile: " + debug.log};
  std::vector<Buffer>& buffers = launch.launch.buffers;
  if (launch.refusal.empty() && buffers.size() != harness.stores.size()) launch.refusal = "its main skips a buffer";
  for (std::size_t i = 0; launch.refusal.empty() && i < buffers.size(); i++) {
    if (harness.stores[i].is_variable) buffers[i].variable = harness.stores[i].name;
  }
}

}  // namespace cushrink::launch

#include "oracle/launch/staged.h"

namespace cushrink::launch {

Staged::Staged(Rig& rig, Compiler compiler, const Source& source, Harness read)
    : harness(std::move(read)), code(rig, compiler, source, harness) {
  const Code& debug = code.get({});
  launch = debug.built ? rig.stage(debug) : TypedLaunch{.refusal = "it does not compile: " + debug.log};
  std::vector<Buffer>& buffers = launch.launch.buffers;
  if (launch.refusal.empty() && buffers.size() != harness.stores.size()) launch.refusal = "its main skips a buffer";
  for (std::size_t i = 0; launch.refusal.empty() && i < buffers.size(); i++) {
    if (harness.stores[i].is_variable) buffers[i].variable = harness.stores[i].name;
  }
}

}  // namespace cushrink::launch

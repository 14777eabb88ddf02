#include "oracle/launch/staged.h"

#include <cstring>

#include "support/stored.h"

namespace cushrink::emulator {
CUSHRINK_STORED(Dim3, x, y, z)
}

namespace cushrink::launch {

Staged stage_candidate(LaunchWorkers& workers, Compiler compiler, const Source& candidate,
                       const Surroundings& surroundings, std::shared_ptr<KernelCode> code) {
  const auto refused = [](const std::string& reason) { return Staged{.launch = {.refusal = reason}}; };
  const std::optional<Harness> harness = read_harness(candidate.undo().text());
  if (!harness) return refused("its main does not end in one launch");
  if (!code) code = std::make_shared<KernelCode>(workers, compiler, candidate, *harness);
  Staged staged{*harness, std::move(code)};
  const Code& debug = staged.code->get({});
  staged.launch = debug.built ? workers.stage(debug, surroundings.most_bytes)
                              : TypedLaunch{.refusal = "it does not compile: " + debug.log};
  Launch& launch = staged.launch.launch;
  if (!staged.launch.refusal.empty()) return staged;
  if (launch.buffers.size() != harness->stores.size()) return refused("its main skips a buffer");
  for (std::size_t i = 0; i < launch.buffers.size(); i++) {
    const Harness::Store& store = harness->stores[i];
    if (store.is_variable) launch.buffers[i].variable = store.name;
    if (store.file.empty()) continue;
    const auto file = surroundings.files.find(store.file);
    if (file == surroundings.files.end() || !store.is_managed) return refused("its main cannot load " + store.file);
    Bytes& bytes = launch.buffers[i].bytes;
    std::memcpy(bytes.data(), file->second.data(), std::min(bytes.size(), file->second.size()));
  }
  launch.kernel = harness->kernel;
  launch.stack_limit = surroundings.stack_limit;
  launch.cluster = surroundings.cluster;
  launch.cooperative = surroundings.cooperative;
  return staged;
}

CUSHRINK_STORED(Surroundings, stack_limit, most_bytes, cluster, cooperative, files)

}  // namespace cushrink::launch

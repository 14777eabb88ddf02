#include "oracle/launch/isolate/trim.h"

#include "oracle/launch/isolate/typing.h"

namespace cushrink::launch {

void trim_buffers(KernelCode& code, const Slice& slice, TypedLaunch& launch, std::uint64_t budget) {
  constexpr std::size_t small_bytes = 64 << 10;
  std::vector<Buffer>& buffers = launch.launch.buffers;
  const auto is_large = [](const Buffer& buffer) {
    return buffer.variable.empty() && buffer.bytes.size() > small_bytes;
  };
  if (std::ranges::none_of(buffers, is_large) || !code.get({}).built) return;
  const Outcome outcome = code.workers().emulate(code.get({}), launch, budget, false, {.wants_reach = true});
  if (outcome.end != Outcome::End::finished && outcome.instructions < budget) return;
  const std::vector<BufferType> types = type_buffers(slice, launch.launch);
  for (std::size_t i = 0; i < buffers.size(); i++) {
    if (!is_large(buffers[i])) continue;
    // A repaired kernel may compute other indices.
    const std::size_t wanted = outcome.reach[i] + std::max(outcome.reach[i] / 4, small_bytes / 4);
    const std::size_t element = types[i].element ? slice.types[*types[i].element].size : 16;
    buffers[i].bytes.resize(std::min(buffers[i].bytes.size(), (wanted / element + 1) * element));
  }
}

}  // namespace cushrink::launch

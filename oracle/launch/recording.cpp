#include "oracle/launch/recording.h"

#include <algorithm>
#include <set>

#include "emulator/runtime/protocol.h"

namespace cushrink {

std::optional<Launch> record_launch(const Examination& examination, std::uint64_t number, Memory memory,
                                    bool emulated) {
  constexpr std::size_t window_bytes = 16 << 20;
  const Side side = examination.divergence.sound_side();
  RunRequest request{emulated || is_emulated(examination.settings, side),
                     examination.baseline.limits[side],
                     {{protocol::snapshot_variable, std::to_string(number)}}};
  if (memory == Memory::windows) request.environment[protocol::window_variable] = std::to_string(window_bytes);
  if (emulated) request.limits = {};
  if (examination.is_skimmed()) skim(request);
  request.limits.seconds += 60;
  const Run run = run_executable(examination.executables[side], examination.settings, request);
  const Trace::Snapshot& snapshot = run.trace.snapshot;
  if (!snapshot.complete) return {};

  std::span<const std::byte> rest = std::as_bytes(std::span(run.snapshot));
  bool whole = true;
  const auto take = [&](std::size_t size) {
    whole = whole && size <= rest.size();
    const std::span<const std::byte> bytes = rest.first(std::min(size, rest.size()));
    rest = rest.subspan(bytes.size());
    return std::vector(bytes.begin(), bytes.end());
  };
  Launch launch{run.trace.kernel_of(number), snapshot.grid, snapshot.block, snapshot.dynamic_shared_bytes,
                snapshot.stack_limit};
  launch.cluster = snapshot.cluster;
  launch.cooperative = snapshot.cooperative;
  launch.cut_from = snapshot.cut_from;
  for (const std::size_t size : snapshot.parameter_sizes) launch.parameters.push_back(take(size));
  for (const Trace::SavedBuffer& buffer : snapshot.buffers)
    launch.buffers.push_back({buffer.address, take(buffer.size), buffer.variable, !buffer.written});
  return whole ? std::optional(std::move(launch)) : std::nullopt;
}

}  // namespace cushrink

#include "oracle/launch/recording.h"

#include <algorithm>
#include <set>

#include "emulator/runtime/protocol.h"

namespace cushrink {
namespace {

constexpr std::size_t window_bytes = 16 << 20;

std::optional<Launch> launch_in(const Trace& trace, const std::string& file) {
  const Trace::Snapshot& snapshot = trace.snapshot;
  if (!snapshot.complete || snapshot.launch >= trace.launches.size()) return {};
  std::span<const std::byte> rest = std::as_bytes(std::span(file));
  bool whole = true;
  const auto take = [&](std::size_t size) {
    whole = whole && size <= rest.size();
    const std::span<const std::byte> bytes = rest.first(std::min(size, rest.size()));
    rest = rest.subspan(bytes.size());
    return std::vector(bytes.begin(), bytes.end());
  };
  Launch launch{trace.kernel_of(snapshot.launch), snapshot.grid, snapshot.block, snapshot.dynamic_shared_bytes,
                snapshot.stack_limit};
  launch.cluster = snapshot.cluster;
  launch.cooperative = snapshot.cooperative;
  launch.cut_from = snapshot.cut_from;
  for (const std::size_t size : snapshot.parameter_sizes) launch.parameters.push_back(take(size));
  for (const Trace::SavedBuffer& buffer : snapshot.buffers)
    launch.buffers.push_back({buffer.address, take(buffer.size), buffer.variable, !buffer.written});
  return whole ? std::optional(std::move(launch)) : std::nullopt;
}

}  // namespace

std::optional<Launch> record_launch(const Examination& examination, std::uint64_t number, Memory memory,
                                    bool emulated) {
  const Side side = examination.recorded_side();
  RunRequest request{emulated || is_emulated(examination.settings, side),
                     examination.baseline.limits[side],
                     {{protocol::snapshot_variable, std::to_string(number)}}};
  if (memory == Memory::windows) request.environment[protocol::window_variable] = std::to_string(window_bytes);
  if (emulated) request.limits = {};
  if (examination.is_skimmed()) skim(request);
  request.limits.seconds += 60;
  const Run run = run_executable(examination.executables[side], examination.settings, request);
  return launch_in(run.trace, run.snapshot);
}

Run survey_launches(const Examination& examination, const std::function<void(std::uint64_t number, Launch)>& take,
                    const std::function<bool()>& is_needless) {
  const Side side = examination.recorded_side();
  const auto take_snapshot = [&](const Trace& trace, const std::string& file) {
    if (std::optional<Launch> launch = launch_in(trace, file)) take(trace.snapshot.launch, std::move(*launch));
  };
  return run_executable(
      examination.executables[side], examination.settings,
      {.emulated = is_emulated(examination.settings, side),
       .limits = examination.baseline.limits[side],
       .environment = {{protocol::survey_variable, "1"}, {protocol::window_variable, std::to_string(window_bytes)}},
       .is_needless = is_needless,
       .take_snapshot = take_snapshot});
}

}  // namespace cushrink

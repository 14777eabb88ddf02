#include "oracle/launch/recording.h"

#include <algorithm>
#include <set>

#include "emulator/runtime/protocol.h"
#include "oracle/run/builds.h"
#include "oracle/run/stepping.h"
#include "source/symbol_name.h"

namespace cushrink {
namespace {

constexpr std::size_t most_suspects = 6;

std::optional<Launch> record(const Examination& examination, std::uint64_t number) {
  const Side side = sound_side(examination.divergence);
  RunRequest request{is_emulated(examination.settings, side),
                     examination.builds->baseline.limits[side],
                     {{protocol::snapshot_variable, std::to_string(number)}}};
  request.limits.seconds += 60;
  const Run run = run_executable(examination.builds->executables[side], examination.settings, request);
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
  for (const std::size_t size : snapshot.parameter_sizes) launch.parameters.push_back(take(size));
  for (const Trace::SavedBuffer& buffer : snapshot.buffers)
    launch.buffers.push_back({buffer.address, take(buffer.size), buffer.variable, !buffer.written});
  return whole ? std::optional(std::move(launch)) : std::nullopt;
}

// The launches that differ, with those that the checker or the divergence points to in front.
std::vector<std::uint64_t> suspects(const Examination& examination) {
  const Builds& builds = *examination.builds;
  const Divergence& divergence = examination.divergence;
  const Trace& trace = builds.runs[sound_side(divergence)].trace;
  std::vector<std::uint64_t> launches;
  if (divergence.kind != Divergence::Kind::none) launches = differing_launches(examination);

  const auto in_front = [&](const std::string& kernel) {
    const auto is_other = [&](std::uint64_t launch) {
      return readable_name(trace.kernel_of(launch)) != readable_name(kernel);
    };
    const auto own = std::ranges::find_if_not(launches, is_other);
    if (own == launches.end()) return launches.begin();
    std::rotate(launches.begin(), own, own + 1);
    return launches.begin() + 1;
  };
  if (builds.finding_launch) launches.insert(in_front(examination.findings.front().kernel), *builds.finding_launch);
  std::erase_if(launches, [&](std::uint64_t launch) { return launch >= trace.launches.size(); });
  if (!divergence.kernel.empty() && !builds.finding_launch) in_front(divergence.kernel);

  // A flaky fault may not have shown this time.
  std::set<std::uint32_t> kernels;
  for (std::uint64_t launch = 0; launch < trace.launches.size(); ++launch) {
    if (kernels.insert(trace.launches[launch]).second && divergence.rate < 1) launches.push_back(launch);
  }
  return launches;
}

}  // namespace

void record_suspects(const Examination& examination, const std::function<bool(Launch)>& take) {
  if (!examination.builds->ran) return;
  std::set<std::uint64_t> offered;
  for (const std::uint64_t number : suspects(examination)) {
    if (offered.size() == most_suspects) return;
    if (!offered.insert(number).second) continue;
    if (std::optional<Launch> launch = record(examination, number); launch && take(std::move(*launch))) return;
  }
}

}  // namespace cushrink

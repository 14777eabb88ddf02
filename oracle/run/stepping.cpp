#include "oracle/run/stepping.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "emulator/runtime/protocol.h"

namespace cushrink {
namespace {

// How much memory one run may read back. Past that, it looks at every so many launches, and the next run looks closer.
constexpr std::uint64_t bytes_per_run = std::uint64_t{4} << 30;
constexpr std::uint64_t fewest_looks = 6;
constexpr std::uint64_t most_looks = 4000;

Both<Trace> step_through(const Examination& examination, std::uint64_t first, std::uint64_t last, std::uint64_t stride,
                         const std::set<std::string>& skipped) {
  return for_both([&](Side side) {
    RunRequest request{is_emulated(examination.settings, side),
                       examination.baseline.limits[side],
                       {{protocol::stride_variable, std::to_string(stride)},
                        {protocol::first_variable, std::to_string(first)},
                        {protocol::last_variable, std::to_string(last)},
                        {protocol::skipped_parts_variable, fmt::format(" {} ", fmt::join(skipped, " "))}}};
    if (!(*examination.runs)[side].hangs()) request.limits.seconds += 60;
    return run_executable(examination.executables[side], examination.settings, request).trace;
  });
}

// In order. A launch that only one build got through differs too.
std::vector<std::uint64_t> compare_steps(const Trace& sound, const Trace& suspect) {
  std::vector<std::uint64_t> launches;
  std::set<std::string> spoilt;
  for (const auto& [launch, step] : sound.steps) {
    const auto twin = suspect.steps.find(launch);
    const bool failed = twin == suspect.steps.end() || twin->second.status != step.status;
    bool differs = failed || twin->second.printed != step.printed;
    for (const auto& [block, hash] : step.memory) {
      if (failed || !twin->second.memory.contains(block)) continue;
      if (twin->second.memory.at(block) == hash) {
        spoilt.erase(block);
      } else {
        differs |= spoilt.insert(block).second;
      }
    }
    if (differs) launches.push_back(launch);
    if (failed) break;
  }
  return launches;
}

// Adds the parts of large blocks that are still alike after this launch, so that a closer look need not read them.
void add_alike_parts(const Both<Trace>& traces, std::uint64_t launch, std::set<std::string>& parts) {
  if (!traces.debug.steps.contains(launch) || !traces.release.steps.contains(launch)) return;
  const auto& others = traces.release.steps.at(launch).memory;
  for (const auto& [part, hash] : traces.debug.steps.at(launch).memory) {
    const bool is_part = part.find(protocol::part_mark) != std::string::npos;
    if (is_part && others.contains(part) && others.at(part) == hash) parts.insert(part);
  }
}

}  // namespace

std::vector<std::uint64_t> differing_launches(const Examination& examination) {
  const Side sound = examination.divergence.sound_side();
  const Trace& whole = (*examination.runs)[sound].trace;
  if (whole.launches.empty()) return {};
  std::set<std::string> skipped;
  std::uint64_t first = 0;
  std::uint64_t last = whole.launches.size() - 1;
  for (;;) {
    const std::uint64_t saved = std::min(whole.device_bytes, skipped.size() * protocol::part_bytes);
    const std::uint64_t bytes = std::max(whole.device_bytes - saved, skipped.empty() ? 1 : protocol::part_bytes);
    const std::uint64_t looks = std::clamp(bytes_per_run / bytes, fewest_looks, most_looks);
    const std::uint64_t stride = (last - first) / looks + 1;
    const Both<Trace> traces = step_through(examination, first, last, stride, skipped);
    std::vector<std::uint64_t> launches = compare_steps(traces[sound], traces[other(sound)]);
    std::erase_if(launches, [&](std::uint64_t launch) { return launch < first || launch > last; });
    if (launches.empty() || stride == 1) {
      std::set<std::uint32_t> kernels;
      std::erase_if(launches, [&](std::uint64_t launch) { return !kernels.insert(whole.launches[launch]).second; });
      return launches;
    }
    last = launches.front();
    add_alike_parts(traces, last, skipped);
    first += (last - first) / stride * stride;
  }
}

}  // namespace cushrink

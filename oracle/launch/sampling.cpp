#include "oracle/launch/sampling.h"

#include <fmt/format.h>

#include "oracle/run/checker.h"
#include "source/symbol_name.h"
#include "support/parallel.h"

namespace cushrink::launch {
namespace {

constexpr std::uint64_t budget = 3'000'000;
// Each costs a GPU process. While there is room, a kernel's last launch is taken beside its first.
constexpr std::size_t most_launches = 48;
constexpr std::size_t few_kernels = 4;
constexpr std::size_t bytes_in_flight = std::size_t{8} << 30;

struct Sample {
  std::vector<Finding> findings;
  std::string gap;
  std::optional<Launch> launch;  // If it has findings.
};

std::vector<std::uint64_t> launches_to_sample(const Trace& trace, const std::vector<Finding>& findings) {
  std::map<std::uint32_t, std::pair<std::uint64_t, std::uint64_t>> spans;
  for (std::uint64_t launch = 0; launch < trace.launches.size(); ++launch)
    spans.try_emplace(trace.launches[launch], launch, launch).first->second.second = launch;
  std::vector<std::uint64_t> launches;
  for (const auto& [kernel, span] : spans) {
    launches.push_back(span.first);
    // Another shape of block may show the finding to be graver.
    const bool is_suspect = std::ranges::count(findings, trace.kernel_of(span.first), &Finding::kernel) > 0;
    if ((spans.size() <= few_kernels || is_suspect) && span.second != span.first) launches.push_back(span.second);
  }
  return launches;
}

Sample check_sample(const Examination& examination, LaunchWorkers& workers, std::uint64_t number) {
  std::optional<Launch> launch = record_launch(examination, number);
  if (!launch) return {.gap = "its launch could not be recorded"};
  const Launch whole = *launch;
  // A library may have written what the recorder takes for fresh.
  for (Buffer& buffer : launch->buffers) buffer.unwritten = false;
  launch->only_blocks = sample_of_blocks(*launch);
  const Outcome outcome =
      workers.emulate({.built = true, .ptx = examination.debug.ptx}, {std::move(*launch)}, budget, true);
  if (outcome.end == Outcome::End::unsupported) return {.gap = outcome.detail};
  Sample sample{locate(outcome.findings, examination.source, file_name_for(examination.source))};
  for (Finding& finding : sample.findings) finding.launch = number;
  // The recording lacks memory that the kernel reaches by no plain pointer, so only a fault on the GPU confirms one.
  const Both<Run>& runs = *examination.runs;
  if (outcome.end == Outcome::End::fault && !runs.debug.trace.fault && !runs.release.trace.fault)
    std::erase_if(sample.findings, [](const Finding& finding) { return !is_race(finding.kind); });
  if (!sample.findings.empty()) sample.launch = whole;
  return sample;
}

}  // namespace

std::vector<std::uint64_t> sample_of_blocks(const Launch& launch) {
  const std::uint64_t last = launch.grid.count() - 1;
  if (launch.cooperative || last < 4) return {};
  return {0, 1, last / 2, last};
}

Samples check_samples(const Examination& examination, LaunchWorkers& workers) {
  const Trace& trace = (*examination.runs)[examination.divergence.sound_side()].trace;
  std::vector<std::uint64_t> launches = launches_to_sample(trace, examination.findings);
  std::map<std::string, std::string> gaps;
  for (; launches.size() > most_launches; launches.pop_back())
    gaps[trace.kernel_of(launches.back())] = "there are too many kernels";
  Samples samples;
  const std::size_t width = std::max<std::size_t>(1, bytes_in_flight / (4 * trace.device_bytes + 1));
  for (std::size_t first = 0; first < launches.size(); first += width) {
    const auto wave = std::span(launches).subspan(first, std::min(width, launches.size() - first));
    const auto tasks =
        start_each(wave, [&](std::uint64_t number) { return check_sample(examination, workers, number); });
    for (std::size_t i = 0; i < wave.size(); ++i) {
      merge_findings(samples.findings, tasks[i].get().findings);
      if (tasks[i].get().launch) samples.launches[wave[i]] = *tasks[i].get().launch;
      gaps.emplace(trace.kernel_of(wave[i]), tasks[i].get().gap);
    }
  }
  for (const auto& [kernel, gap] : gaps) {
    const std::string name = name_without_parameters(kernel);
    samples.checked += gap.empty();
    if (!gap.empty())
      samples.missed.push_back(fmt::format("{} was not checked: {}.", name.substr(0, name.find('<')), gap));
  }
  return samples;
}

}  // namespace cushrink::launch

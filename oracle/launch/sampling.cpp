#include "oracle/launch/sampling.h"

#include <fmt/format.h>

#include "oracle/run/checker.h"
#include "source/symbol_name.h"
#include "support/parallel.h"

namespace cushrink::launch {
namespace {

constexpr std::uint64_t budget = 3'000'000;
// Each costs a GPU process.
constexpr std::size_t most_launches = 48;
constexpr std::size_t few_kernels = 4;
constexpr std::size_t bytes_in_flight = std::size_t{8} << 30;

struct Sample {
  std::vector<Finding> findings;
  std::string gap;
  std::optional<Launch> launch;  // If it has findings.
};

// The first and the widest of each kernel. Other data may show a finding to be graver, so a kernel that has one adds
// its last.
std::vector<std::uint64_t> launches_to_sample(const Trace& trace, const std::vector<Finding>& findings) {
  std::map<std::uint32_t, std::uint64_t> last;
  std::vector<std::uint64_t> launches;
  for (std::uint64_t launch = 0; launch < trace.launches.size(); ++launch) {
    if (last.insert_or_assign(trace.launches[launch], launch).second) launches.push_back(launch);
  }
  for (const auto& [kernel, launch] : trace.widest) launches.push_back(launch);
  for (const auto& [kernel, launch] : last) {
    if (last.size() <= few_kernels || std::ranges::count(findings, trace.kernels[kernel], &Finding::kernel) > 0)
      launches.push_back(launch);
  }
  return launches;
}

Outcome check_blocks(const Examination& examination, LaunchWorkers& workers, Launch launch) {
  // A library may have written what the recorder takes for fresh.
  for (Buffer& buffer : launch.buffers) buffer.unwritten = false;
  launch.only_blocks = sample_of_blocks(launch);
  if (launch.cut_from != 0 && !launch.only_blocks.empty()) launch.only_blocks = {0, 1};
  return workers.emulate({.built = true, .ptx = read_file(examination.executables.debug.ptx)}, {std::move(launch)},
                         budget, true);
}

Sample check_sample(const Examination& examination, LaunchWorkers& workers, std::uint64_t number,
                    std::optional<Launch> launch) {
  if (!launch) return {.gap = "its launch could not be recorded"};
  const Outcome outcome = check_blocks(examination, workers, *launch);
  if (outcome.end == Outcome::End::unsupported) return {.gap = outcome.detail};
  const bool overruns =
      std::ranges::count(outcome.findings, emulator::Finding::Kind::out_of_bounds, &emulator::Finding::kind) > 0;
  if (launch->cut_from != 0 && (overruns || outcome.end == Outcome::End::fault))
    return check_sample(examination, workers, number, record_launch(examination, number, Memory::whole));
  Sample sample{locate(outcome.findings, examination.source, file_name_for(examination.source))};
  for (Finding& finding : sample.findings) finding.launch = number;
  // The recording lacks memory that the kernel reaches by no plain pointer, so only a fault on the GPU confirms one.
  const Both<Run>& runs = *examination.runs;
  if (outcome.end == Outcome::End::fault && !runs.debug.trace.fault && !runs.release.trace.fault)
    std::erase_if(sample.findings, [](const Finding& finding) { return !is_race(finding.kind); });
  if (!sample.findings.empty()) sample.launch = std::move(launch);
  return sample;
}

}  // namespace

std::vector<std::uint64_t> sample_of_blocks(const Launch& launch) {
  const std::uint64_t last = launch.grid.count() - 1;
  if (launch.cooperative || last < 4) return {};
  return {0, 1, last / 2, last};
}

Samples check_samples(const Examination& examination, LaunchWorkers& workers) {
  const Trace& trace = examination.trace();
  const std::size_t width = std::max<std::size_t>(1, bytes_in_flight / (4 * trace.device_bytes + 1));
  std::map<std::string, std::string> gaps;
  std::set<std::uint64_t> taken;
  Samples samples;
  for (std::vector<Finding> known = examination.findings;; merge_findings(known, samples.findings)) {
    std::vector<std::uint64_t> wave;
    for (const std::uint64_t launch : launches_to_sample(trace, known)) {
      if (wave.size() < width && taken.size() < most_launches && taken.insert(launch).second) wave.push_back(launch);
    }
    if (wave.empty()) break;
    const auto tasks = start_each(wave, [&](std::uint64_t number) {
      return check_sample(examination, workers, number, record_launch(examination, number, Memory::windows));
    });
    for (std::size_t i = 0; i < wave.size(); ++i) {
      merge_findings(samples.findings, tasks[i].get().findings);
      if (tasks[i].get().launch) samples.launches[wave[i]] = *tasks[i].get().launch;
      gaps.emplace(trace.kernel_of(wave[i]), tasks[i].get().gap);
    }
  }
  for (const std::string& kernel : trace.kernels) gaps.emplace(kernel, "there are too many kernels");
  for (const auto& [kernel, gap] : gaps) {
    const std::string name = name_without_parameters(kernel);
    samples.checked += gap.empty();
    if (!gap.empty())
      samples.missed.push_back(fmt::format("{} was not checked: {}.", name.substr(0, name.find('<')), gap));
  }
  return samples;
}

Scout::Result check_as_it_runs(const Examination& so_far, LaunchWorkers& workers,
                               const std::function<bool(const Finding&)>& is_enough,
                               const std::function<bool()>& is_needless, std::map<std::uint64_t, Launch>& launches) {
  std::vector<Finding> findings;
  const auto check = [&](std::uint64_t number, Launch launch) {
    Sample sample = check_sample(so_far, workers, number, std::move(launch));
    merge_findings(findings, std::move(sample.findings));
    // Later launches mostly repeat what is known, and may be large.
    if (std::ranges::count(findings, number, &Finding::launch) > 0) launches[number] = std::move(*sample.launch);
  };
  Run run = survey_launches(so_far, check, [&] { return std::ranges::any_of(findings, is_enough) || is_needless(); });
  return {std::move(run), std::move(findings)};
}

}  // namespace cushrink::launch

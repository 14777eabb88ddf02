#include "oracle/capture/recording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "oracle/capture/launch_file.h"
#include "source/symbol_name.h"
#include "support/errors.h"
#include "support/wire.h"

namespace cushrink::capture {
namespace {

constexpr std::size_t most_launches = 8;  // Of one kernel, in all processes.
// Beyond the first, only each kernel's first launch is kept. Beyond the second, none is.
constexpr std::uintmax_t ample_bytes = std::uintmax_t{1} << 30;
constexpr std::uintmax_t most_bytes = std::uintmax_t{8} << 30;

Launch launch_of(Snapshot snapshot, const std::string& kernel) {
  const Configuration& shape = snapshot.configuration;
  Launch launch{.kernel = kernel,
                .grid = shape.grid,
                .block = shape.block,
                .dynamic_shared_bytes = shape.dynamic_shared_bytes,
                .stack_limit = shape.stack_limit,
                .parameters = std::move(snapshot.parameters)};
  launch.cluster = shape.cluster;
  launch.cooperative = shape.cooperative;
  for (Region& region : snapshot.regions)
    launch.buffers.push_back({region.address, std::move(region.bytes), region.variable});
  return launch;
}

bool has_crashed_launch(const Recording::Kernel& kernel) {
  return std::ranges::any_of(kernel.launches, &LaunchRecord::error);
}

std::string short_name(const std::string& kernel) {
  const std::string name = name_without_parameters(kernel);
  return name.substr(0, name.find('<'));
}

}  // namespace

std::regex pattern_of(const std::string& option, const std::string& text) {
  try {
    return std::regex(text);
  } catch (const std::regex_error& error) {
    throw UsageError(fmt::format("{} '{}' is not a regular expression: {}", option, text, error.what()));
  }
}

bool is_selected(const std::string& kernel, const std::regex& pattern) {
  return std::regex_search(name_without_parameters(kernel), pattern) || std::regex_search(kernel, pattern);
}

Recording::Recording(const Settings& settings)
    : wanted_(pattern_of("--kernel", settings.kernel_pattern)), provenances_(settings) {}

std::string Recording::answer(Message message, int process) {
  if (const auto* sighting = std::get_if<Sighting>(&message)) return wire::encode(orders_for(*sighting));
  if (auto* snapshot = std::get_if<Snapshot>(&message)) return wire::encode(keep(std::move(*snapshot), process));
  if (const auto* tool = std::get_if<ToolRun>(&message)) provenances_.add(*tool);
  if (auto* nvrtc = std::get_if<NvrtcRun>(&message)) provenances_.add(std::move(*nvrtc));
  if (const auto* crash = std::get_if<Crash>(&message)) note(*crash, process);
  if (const auto* trouble = std::get_if<Trouble>(&message)) {
    troubles_.insert(trouble->text);
    was_replaced_ = false;
  }
  return {};
}

Orders Recording::orders_for(const Sighting& sighting) {
  const std::string& name = sighting.kernel;
  seen_.insert(name);
  if (!is_selected(name, wanted_)) return {};
  const Provenance* const provenance = provenances_.find(sighting);
  if (provenance == nullptr) {
    passed_over_.insert(short_name(name));
    return {};
  }
  // Each rank, and each run, may compile the same kernel for itself.
  auto kernel = std::ranges::find_if(kernels_, [&](const Kernel& known) {
    return known.name == name && (known.provenance == provenance || known.provenance->ptx == provenance->ptx);
  });
  if (kernel == kernels_.end()) kernel = kernels_.insert(kernel, {name, provenance});
  Orders orders{.kernel = kernel - kernels_.begin(),
                .record = is_first_run_,
                .variables = {provenance->symbols.begin(), provenance->symbols.end()}};
  if (kernel->crash && !has_crashed_launch(*kernel)) orders.wanted_launch = kernel->crash->number;
  if (replacements_.contains(name)) {
    orders.replacement = replacements_.at(name);
    was_replaced_ = true;
  }
  return orders;
}

std::size_t Recording::number_of(int process) { return processes_.emplace(process, processes_.size()).first->second; }

bool Recording::keep(Snapshot snapshot, int process) {
  Kernel& kernel = kernels_.at(snapshot.kernel);
  const auto has_room = [&] {
    return kernel.launches.size() < most_launches && bytes_ < (kernel.launches.empty() ? most_bytes : ample_bytes);
  };
  if (is_first_run_ && !has_room()) {
    if (kernel.launches.empty()) troubles_.emplace("There was no room for every kernel. Choose some with --kernel.");
    return false;
  }
  const fs::path file = folder_ / fmt::format("{}-{}", snapshot.kernel, kernel.launches.size());
  kernel.launches.push_back(
      {number_of(process), snapshot.number, 0, snapshot.clipped, [file] { return load_launch(file); }});
  save_launch(file, launch_of(std::move(snapshot), kernel.name));
  bytes_ += fs::file_size(file);
  return has_room();
}

void Recording::note(const Crash& crash, int process) {
  Kernel& kernel = kernels_.at(crash.kernel);
  if (!kernel.crash) kernel.crash = crash;
  for (LaunchRecord& launch : kernel.launches) {
    if (launch.process == number_of(process) && launch.number == crash.number) launch.error = crash.error;
  }
}

bool Recording::want_crashed_launches() {
  is_first_run_ = false;
  return std::ranges::any_of(kernels_, [](const Kernel& one) { return one.crash && !has_crashed_launch(one); });
}

void Recording::replace(const std::string& kernel, Replacement replacement) {
  is_first_run_ = was_replaced_ = false;
  replacements_ = {{kernel, std::move(replacement)}};
}

std::vector<std::string> Recording::notes() const {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> notes(troubles_.begin(), troubles_.end());
  if (passed_over_.empty()) return notes;
  std::vector<std::string> names(passed_over_.begin(), passed_over_.end());
  names.resize(std::min(names.size(), most_named));
  const std::size_t more = passed_over_.size() - names.size();
  notes.push_back(fmt::format("Passed over kernels with no source or PTX at hand: {}{}.", fmt::join(names, ", "),
                              more > 0 ? fmt::format(" and {} more", more) : ""));
  return notes;
}

}  // namespace cushrink::capture

#include "oracle/run/stages/plan.h"

#include "oracle/run/executable.h"
#include "support/files.h"
#include "support/text.h"

namespace cushrink::compilation {
namespace {

constexpr std::size_t memory_limit = std::size_t{16} << 30;

std::string stage_of(const std::vector<std::string>& words) {
  std::string tool = fs::path(words.front()).filename();
  if (std::ranges::find(words, "-E") != words.end()) return "preprocessor";
  if (tool == "cicc") return "nvvm";
  return tool == "cudafe++" || tool == "ptxas" || tool == "fatbinary" || tool == "nvlink" ? tool : "host";
}

}  // namespace

Plan Plan::of(const fs::path& nvcc, const std::vector<std::string>& flags, const std::string& file_name) {
  const ScratchFolder folder;
  write_file(folder / file_name, "");
  Command command{.arguments = {nvcc, "--dryrun", "--keep", file_name}, .folder = folder.path()};
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
  const ProcessResult listing = run(command);

  Plan plan{file_name, {{"LC_ALL", "C"}}};
  for (std::string_view line : lines_of(listing.err)) {
    if (!listing.succeeded() || !line.starts_with("#$ ")) continue;
    line.remove_prefix(3);
    if (const std::size_t equals = line.find('='); equals < line.find(' ')) {
      plan.environment[std::string(line.substr(0, equals))] = line.substr(equals + 1);
    } else if (!line.starts_with("rm ") && !line.starts_with("-- ")) {
      plan.steps.push_back({stage_of(shell_split(line)), std::string(line)});
    }
  }
  return plan;
}

ProcessResult Plan::run_step(const Step& step, const fs::path& folder, Seconds time_limit) const {
  ProcessResult result = run({.arguments = {"sh", "-c", "exec " + step.line},
                              .folder = folder,
                              .environment = environment,
                              .time_limit = time_limit,
                              .memory_limit = memory_limit});
  if (result.end != ProcessResult::End::memory_limit && result.end != ProcessResult::End::output_limit)
    refuse_broken_machine(result);
  return result;
}

}  // namespace cushrink::compilation

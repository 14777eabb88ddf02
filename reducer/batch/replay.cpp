#include "reducer/batch/replay.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "oracle/project/input.h"
#include "oracle/run/examination.h"
#include "reducer/batch/corpus_report.h"
#include "report/html.h"
#include "report/text.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/parallel.h"

namespace cushrink {
namespace {

using nlohmann::json;
using State = Replay::State;

const char* name(State state) { return std::array{"present", "gone", "skipped", "error"}.at(static_cast<int>(state)); }

json read_corpus(const fs::path& folder) {
  const fs::path file = folder / "corpus.json";
  if (!fs::exists(file)) {
    throw UsageError(fmt::format("{} holds no corpus.json. Run cushrink corpus minimize first.", folder.string()));
  }
  json corpus = json::parse(read_file(file));
  if (corpus.at("format") != corpus_format) {
    throw UsageError(fmt::format("{} is of format {}, and this cushrink reads {}", file.string(),
                                 corpus.at("format").dump(), corpus_format));
  }
  return corpus;
}

Settings settings_for(const json& group, Settings stored, const Settings& machine) {
  stored.debug = {machine.debug.nvcc, group.at("debug_flags")};
  stored.release = {machine.release.nvcc, group.at("release_flags")};
  stored.common_flags.clear();
  stored.run_command.clear();
  stored.target.clear();
  stored.device = machine.device;
  stored.jobs = 1;
  if (!machine.architecture.empty()) stored.architecture = machine.architecture;
  if (!fs::exists(stored.working_folder)) stored.working_folder.clear();
  if (group.at("subject") == "launch") {  // Its reproducer reads and writes no file.
    stored.arguments.clear();
    stored.standard_input.reset();
    stored.compared_files.clear();
  }
  return resolve(stored);
}

std::pair<State, std::string> try_again(const fs::path& reproducer, const Settings& settings, bool needs_gpu) {
  try {
    const Input input = load_input({reproducer}, settings);
    const Examination examination = examine(input.source, input.settings);
    if (examination.divergence.kind != Divergence::Kind::none) return {State::present, examination.divergence.summary};
    if (examination.has_fault()) return {State::present, examination.findings.front().message};
    if (needs_gpu && !settings.on_gpu())
      return {State::skipped, "It was found on a GPU, and the emulator cannot tell."};
    return {State::gone, examination.divergence.summary};
  } catch (const UsageError& error) {
    return {State::error, error.what()};
  } catch (const EnvironmentError& error) {
    return {State::error, error.what()};
  }
}

Replay replay_group(const fs::path& folder, const json& group, const Settings& settings) {
  if (group.at("reproducer").is_null()) return {group.at("name"), "", State::skipped, "It has no reproducer."};
  const auto start = std::chrono::steady_clock::now();
  Replay result{group.at("name"), group.at("reproducer")};
  const bool needs_gpu = group.at("device") == "gpu" && group.at("cause").at("kind") != "compiler-crash";
  std::tie(result.state, result.message) = try_again(folder / result.reproducer, settings, needs_gpu);
  result.seconds = Seconds(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace

std::vector<Replay> replay(const fs::path& folder, const Settings& machine) try {
  const json corpus = read_corpus(folder);
  const json& groups = corpus.at("groups");
  std::vector<Replay> replays;
  const auto replay_one = [&](const json& group) {
    return replay_group(folder, group, settings_for(group, corpus.at("settings"), machine));
  };
  for (const auto& task : start_each(groups, replay_one)) replays.push_back(task.get());
  return replays;
} catch (const json::exception& error) {
  throw UsageError(fmt::format("{} is damaged: {}", (folder / "corpus.json").string(), error.what()));
}

std::size_t count(const std::vector<Replay>& replays, State state) {
  return std::ranges::count(replays, state, &Replay::state);
}

std::string replay_summary(const std::vector<Replay>& replays) {
  std::string text;
  for (const Replay& one : replays) text += fmt::format("{:<9}{}: {}\n", name(one.state), one.name, one.message);
  return printable(
      text + fmt::format("Still present: {} of {}.\n", count(replays, State::present), counted(replays.size(), "bug")));
}

std::string replay_json(const std::vector<Replay>& replays) {
  auto bugs = nlohmann::ordered_json::array();
  for (const Replay& one : replays) {
    bugs.push_back(
        {{"name", one.name}, {"reproducer", one.reproducer}, {"state", name(one.state)}, {"message", one.message}});
  }
  return json_text({{"format", corpus_format}, {"bugs", bugs}});
}

std::string replay_junit(const std::vector<Replay>& replays) {
  std::string cases;
  for (const Replay& one : replays) {
    const char* tag = one.state == State::present ? "failure" : name(one.state);
    const std::string result = fmt::format(R"(<{} message="{}"/>)", tag, html::escape(one.message));
    cases += fmt::format(R"(    <testcase classname="cushrink" name="{}" file="{}" time="{:.3f}">{}</testcase>)"
                         "\n",
                         html::escape(one.name), html::escape(one.reproducer), one.seconds,
                         one.state == State::gone ? "" : result);
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="cushrink corpus replay" tests="{}" failures="{}" errors="{}" skipped="{}">
{}  </testsuite>
</testsuites>
)",
                     replays.size(), count(replays, State::present), count(replays, State::error),
                     count(replays, State::skipped), cases);
}

}  // namespace cushrink

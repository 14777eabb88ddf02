#include "oracle/subjects/script/script_subject.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>

#include "support/descendants.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/flaky.h"

namespace cushrink {
namespace {

using End = ProcessResult::End;

constexpr Seconds first_run_limit{3600};
constexpr Seconds shortest_limit{10};
constexpr double slowdown_allowed = 10;

// A new folder in ours: "PREFIX_0", or the first number after that which is free.
fs::path new_folder(std::string_view prefix, std::atomic<unsigned>& counter) {
  for (;;) {
    fs::path folder = fs::absolute(fmt::format("{}_{}", prefix, counter++));
    if (fs::create_directory(folder)) return folder;
  }
}

std::string describe_run(const ProcessResult& result) {
  constexpr std::size_t bytes_shown = 2000;
  std::string text = result.end == End::exited       ? fmt::format("It exited with {}.", result.code)
                     : result.end == End::signalled  ? fmt::format("It died of signal {}.", result.code)
                     : result.end == End::time_limit ? "It ran out of time: raise --timeout."
                                                     : "It printed too much.";
  const std::string output = result.out + result.err;
  if (output.empty()) return text + '\n';
  text += " It printed:\n" + output.substr(output.size() - std::min(output.size(), bytes_shown));
  return text.ends_with('\n') ? text : text + '\n';
}

}  // namespace

ScriptSubject::ScriptSubject(ScriptTest test, const std::vector<fs::path>& paths) : test_(std::move(test)) {
  if (test_.command.empty()) {
    if (!fs::is_regular_file(test_.program) || ::access(test_.program.c_str(), X_OK) != 0) {
      throw UsageError(fmt::format("the test {} is not an executable file. Try `{}`.", test_.program.string(),
                                   shell_join({"chmod", "+x", test_.program})));
    }
    test_.program = fs::absolute(test_.program);
  }
  for (const fs::path& path : paths) {
    // As `cushrink ./test.sh *` gives it.
    if (std::error_code ignored; test_.command.empty() && fs::equivalent(path, test_.program, ignored)) {
      notes_.push_back(fmt::format("{} is the test, so it is left as it is.", path.string()));
      continue;
    }
    ScriptFile file(path);
    if (std::ranges::find(files_, file.name, &ScriptFile::name) != files_.end()) {
      throw UsageError(fmt::format("two files would be {} in the test's folder. Rename one.", file.name.string()));
    }
    files_.push_back(std::move(file));
  }
  if (files_.empty()) throw UsageError("the test cannot reduce itself. Name the file to reduce after it.");
}

std::string ScriptSubject::describe_test() const {
  return test_.command.empty() ? shell_join({test_.program}) : shell_join({"bash", "-c", test_.command});
}

// A test that is slow and has never wavered gets few runs, since each delays the search.
void ScriptSubject::measure_rate(const Contents& contents) {
  constexpr int runs_if_steady = 10;
  constexpr int runs_otherwise = 30;
  constexpr Seconds time_if_passing{2};
  constexpr Seconds time_if_failing{20};
  int runs = 0;
  int passed = 0;
  Seconds spent{};
  Seconds slowest{};
  ProcessResult last;
  const auto knows_enough = [&] {
    if (passed == runs) return runs >= runs_if_steady || (runs >= 2 && spent > time_if_passing);
    return runs >= runs_otherwise || (passed == 0 && runs >= 3 && spent > time_if_failing);
  };
  while (!knows_enough()) {
    last = run_test(contents);
    ++runs;
    spent += last.time;
    if (last.end == End::time_limit && passed == 0 && !test_.timeout) break;
    if (!last.succeeded()) continue;
    ++passed;
    slowest = std::max(slowest, last.time);
  }
  if (passed == 0) {
    std::vector<std::string> names(files_.size());
    std::ranges::transform(files_, names.begin(), [](const ScriptFile& file) { return file.name.string(); });
    throw UsageError(
        fmt::format("the test does not accept the unchanged input. {}It must exit 0 for an interesting input. It runs "
                    "with no arguments, in a fresh "
                    "folder that holds only {}, so it must name any other file by its absolute path. To see what it "
                    "does, copy the input to an empty folder and run {} there.",
                    describe_run(last), shell_join(names), describe_test()));
  }
  if (!test_.timeout) test_.timeout = std::max(shortest_limit, slowest * slowdown_allowed);
  rate_ = static_cast<double>(passed) / runs;
  if (passed < runs)
    notes_.push_back(
        fmt::format("The test is flaky: it passed {} of {} runs. Each candidate gets several tries.", passed, runs));
}

std::vector<std::string> ScriptSubject::examine() {
  Contents contents;
  std::vector<std::string> names;
  for (const ScriptFile& file : files_) {
    contents.push_back(file.bytes_of(file.source));
    names.push_back(file.name);
  }
  measure_rate(contents);
  if (shows_fault(rate_, [&] { return run_test(Contents(files_.size())).succeeded(); })) {
    throw UsageError(
        fmt::format("the test accepts an empty {}, so it would reduce to nothing. It probably ignores its input: it "
                    "must read the copy in its "
                    "current folder, by a relative path, and its last command gives its exit status.",
                    shell_join(names)));
  }
  if (test_.save_temps) notes_.emplace_back("Each run's folder is kept here, as cushrink_temp_N.");
  return notes_;
}

void ScriptSubject::write_files(const fs::path& folder, const Contents& contents) const {
  for (std::size_t i = 0; i < files_.size(); ++i) {
    const fs::path path = folder / files_[i].name;
    std::error_code ignored;  // Writing the file reports it.
    fs::create_directories(path.parent_path(), ignored);
    write_file(path, contents[i]);
    fs::permissions(path, files_[i].permissions | fs::perms::owner_write, ignored);
  }
}

ProcessResult ScriptSubject::run_test(const Contents& contents) {
  const ScratchFolder scratch;
  const fs::path folder = test_.save_temps ? new_folder("cushrink_temp", folders_kept_) : scratch.path();
  write_files(folder, contents);
  // A shell runs a script that has no #! line, which exec alone refuses.
  std::vector<std::string> arguments{"sh", "-c", "exec \"$0\"", test_.program};
  if (!test_.command.empty()) arguments = {"bash", "-c", test_.command};
  ProcessResult result =
      run({.arguments = arguments, .folder = folder, .time_limit = test_.timeout.value_or(first_run_limit)});
  if (result.end == End::exited && result.code == test_.also_interesting) {
    write_files(new_folder("cushrink_extra", folders_kept_), contents);
  }
  return result;
}

bool ScriptSubject::passes(const Source& candidate) {
  Contents contents;
  for (std::size_t i = 0; i < files_.size(); ++i)
    contents.push_back(files_[i].bytes_of(i == focus_ ? candidate : files_[i].source));
  const long kills_before = memory_kills();
  const ProcessResult result = run_test(contents);
  // A test may also end itself in this way, as `timeout -s KILL` does.
  if (result.end == End::signalled && result.code == SIGKILL && memory_kills() != kills_before)
    throw EnvironmentError("the test was killed for lack of memory");
  return result.succeeded();
}

Verdict ScriptSubject::judge(const Source& candidate) {
  return {shows_fault(rate_, [&] { return passes(candidate); }) ? Verdict::Kind::same_fault : Verdict::Kind::no_fault};
}

Verdict ScriptSubject::guard(const Source& candidate) {
  if (rate_ == 1 || keeps_rate(rate_, [&] { return passes(candidate); })) return {Verdict::Kind::same_fault};
  return {Verdict::Kind::other_fault, "it passes the test less often"};
}

void ScriptSubject::store(const Source& source) {
  ScriptFile& file = files_[focus_];
  replace_file(fs::canonical(file.path), file.bytes_of(source));
  file.source = source;
}

nlohmann::json ScriptSubject::identity() const { return {{"subject", name()}, {"test", describe_test()}}; }

}  // namespace cushrink

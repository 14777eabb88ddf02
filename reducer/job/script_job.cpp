#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "oracle/subjects/script/script_subject.h"
#include "oracle/toolchain/toolkit.h"
#include "reducer/job/choose_passes.h"
#include "reducer/job/history.h"
#include "reducer/job/job.h"
#include "reducer/job/progress_reporter.h"
#include "reducer/job/tally_report.h"
#include "reducer/job/tidy.h"
#include "support/files.h"

namespace cushrink {
namespace {

Dialect dialect_for(const ScriptOptions& options, const fs::path& file) {
  Dialect dialect{.language = language_of(file), .flags = {"-I" + fs::absolute(file).parent_path().string()}};
  if (options.not_c && dialect.language != Language::ptx) dialect.language = Language::text;
  const auto is_cuda = [](const fs::path& one) { return language_of(one) == Language::cuda; };
  if (dialect.language == Language::cxx && std::ranges::any_of(options.files, is_cuda))
    dialect.language = Language::cuda;
  if (dialect.language != Language::cuda) return dialect;
  try {
    Dialect of_toolkit = toolkit({}).dialect();
    of_toolkit.flags = std::move(dialect.flags);
    return of_toolkit;
  } catch (const EnvironmentError&) {  // The test may have a compiler of its own. Clang reads what it can.
    dialect.language = Language::cxx;
  }
  return dialect;
}

// Reduces one file at a time, the largest first, until none shrinks.
class ScriptJob {
 public:
  ScriptJob(const ScriptOptions& options, const Listener& listener)
      : options_(options),
        passes_(passes_without(options.removed_passes)),
        progress_(listener),
        subject_({options.test, options.command, options.timeout, options.save_temps, options.also_interesting},
                 options.files) {
    report_.subject = subject_.name();
    report_.before = total_size();
    for (const ScriptFile& file : subject_.files()) report_.inputs.push_back(file.path);
    report_step(report_, 0, report_.before.tokens);
    progress_.set_size_before(report_.before);
  }

  Report run() {
    progress_.begin("examining");
    for (const std::string& note : subject_.examine()) progress_.note(note);
    if (!options_.tidy) keep_originals();
    try {
      progress_.begin("reducing");
      reduce_all();
      report_.finished = true;
    } catch (const Stopped&) {
      report_.finished = false;
    }
    report_.after = total_size();
    report_.seconds = progress_.progress().seconds;
    report_tally(report_, tally_);
    return report_;
  }

 private:
  Size total_size(const ScriptFile* but = nullptr) const {
    Size total;
    for (const ScriptFile& file : subject_.files()) {
      const Size size = &file == but ? Size{} : measure(file.source.text());
      total = {total.tokens + size.tokens, total.lines + size.lines};
    }
    return total;
  }

  // A backup that is there may be the true original, or another file altogether, so both are kept.
  void keep_originals() {
    for (const ScriptFile& file : subject_.files()) {
      const std::string bytes = read_file(file.path);
      const std::string first = file.path.string() + ".orig";
      const auto is_taken = [&](const fs::path& name) {
        return fs::exists(fs::symlink_status(name)) &&
               (!fs::is_regular_file(name) || fs::is_symlink(name) || read_file(name) != bytes);
      };
      std::string copy = first;
      for (int number = 1; is_taken(copy); ++number) copy = fmt::format("{}.{}", first, number);
      if (!fs::exists(copy)) replace_file(copy, bytes, file.path);
      if (copy != first) progress_.note(fmt::format("{} holds something else, so the backup is {}.", first, copy));
    }
  }

  void reduce_all() {
    std::vector<std::size_t> order(subject_.files().size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater{}, [&](std::size_t i) { return subject_.files()[i].source.text().size(); });
    for (std::size_t turn = 0, settled = 0; settled < order.size(); ++turn) {
      settled = reduce_file(order[turn % order.size()]) ? 1 : settled + 1;
    }
    for (const std::size_t index : order) lay_out(index);
  }

  bool reduce_file(std::size_t index) {
    const ScriptFile& file = subject_.focus_on(index);
    const Size elsewhere = total_size(&file);
    SearchState state(file.source, tally_);
    const std::uint64_t start = state.best->id;
    SearchObserver observer = progress_.observer(elsewhere);
    observer.save = [&](const SearchState& now, const std::vector<AcceptedStep>& steps) {
      tally_ = now.tally;
      if (steps.empty()) return;
      const Source before = file.source;
      subject_.store(now.best->source);
      if (options_.print_diff) progress_.note(describe_steps(before, steps, file.path));
      report_step(report_, progress_.progress().seconds, elsewhere.tokens + now.best->weight.tokens);
    };
    search(subject_, state, {passes_, dialect_for(options_, file.path), parse, options_.jobs}, observer);
    return state.best->id != start;
  }

  // A test may look at white space, so it has the last word.
  void lay_out(std::size_t index) {
    const ScriptFile& file = subject_.focus_on(index);
    const Language language = dialect_for(options_, file.path).language;
    if (language == Language::text) return;
    for (const bool format : {language != Language::ptx, false}) {
      const Source tidied = tidy(file.source, format);
      if (tidied.text() == file.source.text()) return;
      if (subject_.judge(tidied).interesting()) return subject_.store(tidied);
    }
  }

  const ScriptOptions& options_;
  std::vector<const Pass*> passes_;
  ProgressReporter progress_;
  ScriptSubject subject_;
  Tally tally_;
  Report report_;
};

}  // namespace

Report reduce_with_script(const ScriptOptions& options, const Listener& listener) {
  return ScriptJob(options, listener).run();
}

}  // namespace cushrink

#include "oracle/subjects/launch_subject.h"

#include <deque>
#include <mutex>
#include <nlohmann/json.hpp>

#include "oracle/launch/judge.h"
#include "oracle/launch/probes.h"
#include "oracle/launch/reproducer.h"
#include "oracle/launch/staged.h"
#include "oracle/project/project_flags.h"
#include "source/tokens.h"
#include "support/errors.h"
#include "support/flaky.h"

namespace cushrink::launch {
namespace {

class LaunchSubject final : public Subject {
 public:
  LaunchSubject(std::shared_ptr<LaunchWorkers> workers, Identity identity)
      : workers_(std::move(workers)), judge_(*workers_, std::move(identity)) {}

  std::string name() const override { return "launch"; }

  Verdict judge(const Source& candidate) override {
    const std::shared_ptr<Staged> staged = stage(candidate);
    if (!staged) return {Verdict::Kind::not_built, "its main does not end in one launch"};
    if (!staged->launch.refusal.empty()) return {Verdict::Kind::not_built, staged->launch.refusal};
    Runs runs = judge_.runs(staged->code, staged->launch);
    Verdict verdict = judge_.quick(runs);
    if (verdict.interesting() && whole_program_objections_ >= objections_to_ask_first)
      verdict = check_whole_program(candidate);
    if (verdict.interesting()) remember(staged);
    return verdict;
  }

  Verdict guard(const Source& candidate) override {
    const std::shared_ptr<Staged> staged = stage(candidate);
    if (!staged || !staged->launch.refusal.empty()) return judge(candidate);
    Runs runs = judge_.runs(staged->code, staged->launch);
    if (workers_->settings().jobs >= cores_to_build_ahead) judge_.build_ahead(staged->code);
    Verdict verdict = judge_.thorough(runs);
    if (!verdict.interesting()) return verdict;
    finish(*staged, runs);
    return check_whole_program(candidate);
  }

  std::vector<std::string> guards() const override {
    std::vector<std::string> phrases = judge_.guard_phrases();
    if (!judge_.identity().emulated) phrases.emplace_back("compute-sanitizer finds nothing new");
    if (judge_.needs_new_process()) phrases.emplace_back("both builds show it on the GPU, each in a new process");
    return phrases;
  }

  Source reproducer(const Source& candidate) override {
    const std::optional<Harness> harness = read_harness(candidate.text());
    if (!harness) return candidate;
    if (const std::optional<HostEpilogue> known = known_finish(candidate))
      return write_reproducer(candidate, *harness, *known);
    const std::shared_ptr<Staged> staged = stage(candidate);
    Runs runs = judge_.runs(staged->code, staged->launch);
    return write_reproducer(candidate, *harness,
                            staged->launch.refusal.empty() ? finish(*staged, runs) : HostEpilogue{});
  }

  std::optional<Profile> profile(const Source& candidate, const Syntax& syntax) override {
    const std::shared_ptr<Staged> staged = judge_.identity().emulated ? stage(candidate) : nullptr;
    if (!staged || !staged->launch.refusal.empty()) return std::nullopt;
    return profile_launch(*workers_, judge_.identity(), syntax, staged->harness, staged->launch);
  }

  nlohmann::json identity() const override { return {{"subject", name()}, {"fault", judge_.identity()}}; }

 private:
  static constexpr std::size_t remembered = 8;
  static constexpr std::size_t finishes = 256;
  // Examining every accepted candidate as a program slows the search a hundredfold, which a few roll-backs do not.
  static constexpr int objections_to_ask_first = 4;

  // The guards and the profile follow soon on a candidate that was accepted, and reuse its builds.
  void remember(const std::shared_ptr<Staged>& staged) {
    const std::lock_guard lock(mutex_);
    accepted_.push_front(staged);
    if (accepted_.size() > remembered) accepted_.pop_back();
  }

  std::shared_ptr<Staged> stage(const Source& candidate) {
    {
      const std::lock_guard lock(mutex_);
      for (const auto& staged : accepted_) {
        if (&staged->code.source().text() == &candidate.text()) return staged;
      }
    }
    std::optional<Harness> harness = read_harness(candidate.text());
    if (!harness) return nullptr;
    auto staged = std::make_shared<Staged>(*workers_, judge_.identity().compiler, candidate, std::move(*harness));
    staged->launch.launch.stack_limit = judge_.identity().stack_limit;
    return staged;
  }

  std::optional<HostEpilogue> known_finish(const Source& candidate) {
    const std::uint64_t hash = token_hash(candidate.text());
    const std::lock_guard lock(mutex_);
    for (const auto& [key, known] : finishes_) {
      if (key == hash) return known;
    }
    return std::nullopt;
  }

  HostEpilogue finish(Staged& staged, Runs& runs) {
    const Identity& fault = judge_.identity();
    HostEpilogue made{.dynamic_shared_bytes = staged.launch.launch.dynamic_shared_bytes,
                      .stack_limit = fault.stack_limit};
    // A debug run that fails has not read all that the release run does.
    if (fault.emulated && fault.debug_end == Outcome::End::finished) {
      made.zero_was_read = runs.emulated(runs.usual(Side::debug)).zero_was_read;
    }
    if (fault.symptom.kind == Divergence::Kind::output) {
      shows_fault(fault.rate, [&] {
        made.difference = (workers_->settings().on_gpu() && !judge_.needs_new_process() ? runs.compare_on_gpu()
                                                                                        : runs.compare_on_emulator())
                              .difference;
        return made.difference.has_value();
      });
    }
    const std::lock_guard lock(mutex_);
    finishes_.emplace_front(token_hash(staged.code.source().text()), made);
    if (finishes_.size() > finishes) finishes_.pop_back();
    return made;
  }

  // Where the emulator cannot run the kernel, the examination of a whole program turns to compute-sanitizer.
  Verdict check_whole_program(const Source& candidate) {
    const Identity& fault = judge_.identity();
    if (fault.emulated && !judge_.needs_new_process()) return {Verdict::Kind::same_fault};
    std::optional<std::string> objection;
    try {
      const Examination whole = examine(reproducer(candidate), for_reproducer(workers_->settings()));
      objection = drift(whole.findings, fault.kept, fault.findings);
      if (fault.diverges() && whole.divergence.kind == Divergence::Kind::none)
        objection = "its builds agree as programs";
    } catch (const UsageError& error) {
      objection = error.what();
    }
    if (!objection) return {Verdict::Kind::same_fault};
    ++whole_program_objections_;
    return {Verdict::Kind::other_fault, *objection};
  }

  std::shared_ptr<LaunchWorkers> workers_;
  Judge judge_;
  std::atomic<int> whole_program_objections_ = 0;
  std::mutex mutex_;
  std::deque<std::shared_ptr<Staged>> accepted_;
  std::deque<std::pair<std::uint64_t, HostEpilogue>> finishes_;
};

}  // namespace

Settings for_reproducer(Settings settings) {
  drop_implied_libraries(settings);
  settings.arguments.clear();
  settings.standard_input.reset();
  settings.compared_files.clear();
  settings.ignored_patterns.clear();
  settings.debug.command = settings.release.command = settings.run_command = "";
  return settings;
}

std::unique_ptr<Subject> make_launch_subject(std::shared_ptr<LaunchWorkers> workers, Identity identity) {
  return std::make_unique<LaunchSubject>(std::move(workers), std::move(identity));
}

std::unique_ptr<Subject> restore_launch_subject(const Settings& settings, const nlohmann::json& identity) {
  return make_launch_subject(std::make_shared<LaunchWorkers>(settings), identity.at("fault").get<Identity>());
}

}  // namespace cushrink::launch

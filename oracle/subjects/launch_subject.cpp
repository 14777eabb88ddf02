#include "oracle/subjects/launch_subject.h"

#include <deque>

#include "oracle/fault/guards.h"
#include "oracle/launch/isolate/column.h"
#include "oracle/launch/isolate/shrinker.h"
#include "oracle/launch/probes.h"
#include "oracle/launch/reproducer.h"
#include "oracle/project/project_flags.h"
#include "oracle/subjects/nvcc_check.h"
#include "oracle/subjects/verification.h"
#include "source/tokens.h"
#include "support/flaky.h"
#include "support/stored.h"

namespace cushrink::launch {

CUSHRINK_STORED(LaunchIdentity, fault, compiler, limits, surroundings)

namespace {

// The guards, the profile and the reproducer follow soon on a candidate that was accepted, and reuse its builds.
constexpr std::size_t remembered = 8;
constexpr std::size_t remembered_epilogues = 256;
// A miscompile of this many tokens is read at a glance, so a random walk would only cost time.
constexpr std::size_t small_enough = 160;
// Examining every accepted candidate as a program slows the search a hundredfold, which a few roll-backs do not.
constexpr int objections_to_ask_first = 4;

// Candidates that agree in this make the same launch, unless they differ in a type that it names.
std::string launch_text(std::string_view text, const Harness& harness) {
  const std::string_view kernel = text.substr(std::min(text.find("__global__"), text.size()));
  return std::string(kernel.substr(0, kernel.find('{'))).append(text.substr(harness.main_begin));
}

// Most candidates simply lose a fault of ptxas. The release build alone tells that, at half the cost of both.
std::optional<Verdict> ptxas_is_right(LaunchTestbed& testbed) {
  const Way emulated{.side = Side::release, .assembled = true};
  if (const Testbed::Built built = testbed.built(emulated); !built.succeeded)
    return Verdict{built.crashed ? Verdict::Kind::inconclusive : Verdict::Kind::not_built, built.log};
  if (testbed.run(emulated)->end != Outcome::End::finished) return {};
  const std::optional<Divergence> seen = testbed.compare(emulated, plain_way(testbed.settings(), Side::release));
  if (!seen || seen->exists()) return {};
  return Verdict{Verdict::Kind::no_fault, "the runs agree"};
}

NvccCheck::Refusal refusal_of_kernel(LaunchWorkers& workers, const Source& candidate) {
  const Harness harness = read_harness(candidate.text()).value();
  // The reproducer gets these two where it needs them.
  const std::string kernel = "#include <cassert>\n#include <cstdio>\n" + candidate.text().substr(0, harness.main_begin);
  const Code code = workers.compile(Compiler::nvcc, kernel, harness.kernel, {});
  return code.built ? NvccCheck::Refusal() : code.log;
}

class LaunchSubject final : public CudaSubject {
 public:
  LaunchSubject(std::shared_ptr<LaunchWorkers> workers, LaunchIdentity identity, bool is_strict = false)
      : workers_(std::move(workers)),
        identity_(std::move(identity)),
        guards_(identity_.fault),
        guards_as_program_(is_strict || guards_.need_program(workers_->settings())) {
    nvcc_.trust(Source(""));  // Most kernels end without a header, and NVRTC then declares next to nothing more.
  }

  std::string name() const override { return "launch"; }

  Verdict judge(const Source& candidate) override {
    const std::unique_ptr<LaunchTestbed> guessed = fault().lies_in_ptxas() ? with_known_launch(candidate) : nullptr;
    if (const std::optional<Verdict> refusal = guessed ? ptxas_is_right(*guessed) : std::nullopt) return *refusal;
    const std::shared_ptr<Candidate> staged = stage(candidate, guessed ? guessed->code() : nullptr);
    if (!staged->testbed) return {Verdict::Kind::not_built, staged->refusal};
    Verdict verdict = guards_.quick(*staged->testbed);
    if (verdict.interesting() && identity_.compiler != Compiler::nvcc) {
      const auto build = [&] { return refusal_of_kernel(*workers_, candidate); };
      if (const NvccCheck::Refusal refusal = nvcc_.refusal(candidate, staged->code->get({}).log, build))
        return {Verdict::Kind::not_built, *refusal};
    }
    if (verdict.interesting()) remember(staged);
    if (verdict.interesting() && program_objections_ >= objections_to_ask_first) verdict = guard_as_program(candidate);
    return verdict;
  }

  Verdict guard(const Source& candidate) override {
    const std::shared_ptr<Candidate> staged = stage(candidate);
    if (!staged->testbed) return {Verdict::Kind::not_built, staged->refusal};
    Verdict verdict = guards_.thorough(*staged->testbed);
    if (!verdict.interesting()) return verdict;
    remember(staged);
    epilogue_of(candidate);
    return guard_as_program(candidate);
  }

  void settle_on(const Source& best) override {
    const std::shared_ptr<Candidate> staged = recalled(best);
    if (!staged) return;
    nvcc_.trust(best, staged->code->get({}).log);
    guards_.tighten(*staged->testbed);
  }

  std::vector<std::string> guards() const override { return guards_.phrases(workers_->settings()); }

  std::optional<Profile> profile(const Source& candidate, const Syntax& syntax) override {
    const std::optional<Harness> harness = read_harness(candidate.text());
    const std::shared_ptr<Candidate> staged = fault().checked && harness ? stage(candidate) : nullptr;
    if (!staged || !staged->testbed) return std::nullopt;
    return profile_launch(*workers_, identity_.compiler, identity_.limits.budget, syntax, *harness,
                          staged->testbed->launch());
  }

  nlohmann::json identity() const override { return {{"subject", name()}, {"launch", identity_}}; }

  Reproducer reproducer_of(const Source& candidate) override {
    const std::optional<Harness> harness = read_harness(candidate.text());
    if (!harness) return {candidate.undo()};
    const HostEpilogue epilogue = epilogue_of(candidate);
    const Source whole = write_reproducer(candidate, *harness, epilogue);
    return {whole.undo(), whole.can_undo() ? std::optional(whole) : std::nullopt, data_files(*harness, epilogue)};
  }

  Settings settings_for(const Source& reproducer) const override {
    return for_one_launch(workers_->settings(), reproducer);
  }
  bool is_flaky() const override { return fault().symptom.rate < 1; }
  Seconds time_to_end(Seconds examination) const override { return std::min(examination, Seconds(15)) + Seconds(2); }

  Verification verify(const Reproducer& reproducer) override {
    const Limits limits{.seconds = 5 + identity_.limits.gpu_seconds, .instructions = 3 * identity_.limits.budget};
    const bool steady = fault().symptom.rate == 1;
    const Baseline baseline{.limits = {limits, limits}, .compile_seconds = 300, .steady = {steady, steady}};
    Fault whole = fault();
    whole.ignores_warnings = true;
    return verify_program(reproducer, settings_for(reproducer.source), baseline, whole);
  }

  std::shared_ptr<CudaSubject> stricter() const override {
    return guards_as_program_ ? nullptr : std::make_shared<LaunchSubject>(workers_, identity_, true);
  }

  std::size_t goal(std::size_t tokens) const override { return is_hampered() ? tokens * 2 / 3 : 0; }

  // Data goes cheaply once the code that read it has gone.
  std::optional<Start> next(const Source& best) override {
    const std::optional<Harness> harness = read_harness(best.text());
    const std::shared_ptr<Candidate> staged = stage(best);
    if (!harness || !staged->testbed) return {};
    if (std::optional<Start> better = is_hampered() ? isolate_again(best, *staged) : std::nullopt) return better;
    TypedLaunch launch = staged->testbed->launch();
    const auto keeps_fault = [&](const TypedLaunch& changed) {
      LaunchTestbed testbed(staged->code, changed, identity_.limits);
      return guards_.on_data(testbed).interesting();
    };
    Edit edit;
    for (std::size_t i = 0; i < harness->stores.size(); i++) {
      const Harness::Store& store = harness->stores[i];
      if (store.file.empty()) continue;
      Shrinker(keeps_fault, launch, workers_->settings().jobs).simplify_contents(i);
      if (const auto text = spell_numbers(store.name, launch.elements[i], launch.launch.buffers[i].bytes))
        edit += Edit::replace(store.load, *text);
    }
    const Source spelled = best.apply(edit);
    if (edit.replacements.empty() || !guard(spelled).interesting()) return {};
    return Start{.source = spelled};
  }

  bool is_worth_a_walk(std::size_t tokens) const override { return fault().is_unexplained() && tokens > small_enough; }

  std::shared_ptr<Testbed> launch_of(const Source& candidate) override {
    const std::shared_ptr<Candidate> staged = stage(candidate);
    if (!staged->testbed) return nullptr;
    const auto testbed = std::make_shared<LaunchTestbed>(staged->code, staged->testbed->launch(), identity_.limits);
    testbed->calibrate(fault().symptom.sound_side(), false);
    return testbed;
  }

 private:
  struct Candidate {
    Source text;
    std::string refusal;
    Harness harness;
    std::shared_ptr<KernelCode> code;
    std::unique_ptr<LaunchTestbed> testbed;  // Null if it was refused.
  };

  const Fault& fault() const { return identity_.fault; }

  // What needed nvcc, or was too long for the emulator, may be gone once the kernel has shrunk.
  bool is_hampered() const {
    return fault().is_seen_in(View::debug) && (identity_.compiler == Compiler::nvcc || !fault().checked);
  }

  std::optional<Start> isolate_again(const Source& best, const Candidate& staged) const {
    const Isolation again = isolate_same_finding(workers_, best.undo(), staged.testbed->launch().launch, fault());
    if (!again.isolated || (identity_.compiler != Compiler::nvcc && !again.learnt.fault.checked)) return {};
    Start start = start_with_launch(*again.isolated, again.learnt.fault, best);
    start.notes.clear();
    return start.subject ? std::optional(std::move(start)) : std::nullopt;
  }

  void remember(const std::shared_ptr<Candidate>& staged) {
    const std::lock_guard lock(mutex_);
    if (std::ranges::count(accepted_, staged) == 0) accepted_.push_front(staged);
    if (accepted_.size() > remembered) accepted_.pop_back();
  }

  // Null unless an accepted candidate seems to make the same launch.
  std::unique_ptr<LaunchTestbed> with_known_launch(const Source& text) {
    const std::optional<Harness> harness = read_harness(text.text());
    if (!harness) return nullptr;
    const std::string wanted = launch_text(text.text(), *harness);
    const std::lock_guard lock(mutex_);
    const auto like =
        std::ranges::find(accepted_, wanted, [](auto& one) { return launch_text(one->text.text(), one->harness); });
    if (like == accepted_.end()) return nullptr;
    return std::make_unique<LaunchTestbed>(std::make_shared<KernelCode>(*workers_, identity_.compiler, text, *harness),
                                           (*like)->testbed->launch(), identity_.limits);
  }

  std::shared_ptr<Candidate> recalled(const Source& text) {
    const std::lock_guard lock(mutex_);
    const auto known = std::ranges::find(accepted_, &text.text(), [](auto& one) { return &one->text.text(); });
    return known == accepted_.end() ? nullptr : *known;
  }

  std::shared_ptr<Candidate> stage(const Source& text, std::shared_ptr<KernelCode> code = nullptr) {
    if (std::shared_ptr<Candidate> known = recalled(text)) return known;
    if (fault().carries_repair && !text.can_undo())
      return std::make_shared<Candidate>(Candidate{text, "its repair is gone"});
    Staged staged = stage_candidate(*workers_, identity_.compiler, text, identity_.surroundings, std::move(code));
    auto made = std::make_shared<Candidate>(Candidate{text, staged.launch.refusal, staged.harness, staged.code});
    if (made->refusal.empty())
      made->testbed = std::make_unique<LaunchTestbed>(staged.code, std::move(staged.launch), identity_.limits);
    return made;
  }

  HostEpilogue epilogue_of(const Source& text) {
    const std::uint64_t hash = token_hash(text.text());
    {
      const std::lock_guard lock(mutex_);
      const auto known = std::ranges::find(epilogues_, hash, &decltype(epilogues_)::value_type::first);
      if (known != epilogues_.end()) return known->second;
    }
    const std::shared_ptr<Candidate> staged = stage(text);
    const HostEpilogue made =
        staged->testbed ? work_out_epilogue(*staged) : HostEpilogue{.surroundings = identity_.surroundings};
    const std::lock_guard lock(mutex_);
    epilogues_.emplace_front(hash, made);
    if (epilogues_.size() > remembered_epilogues) epilogues_.pop_back();
    return made;
  }

  HostEpilogue work_out_epilogue(Candidate& candidate) const {
    LaunchTestbed& testbed = *candidate.testbed;
    const Launch& launch = testbed.launch().launch;
    HostEpilogue made{.dynamic_shared_bytes = launch.dynamic_shared_bytes, .surroundings = identity_.surroundings};
    DataFiles& files = made.surroundings.files;
    files.clear();
    for (std::size_t i = 0; i < launch.buffers.size(); i++) {
      const std::string& file = candidate.harness.stores[i].file;
      if (!file.empty()) files[file] = identity_.surroundings.files.at(file).substr(0, launch.buffers[i].bytes.size());
    }
    // A debug run that fails has not read all that the release run does.
    if (fault().checked && fault().ending == RunEnd::finished) {
      Way way = fault().way(View::debug);
      made.zero_was_read = testbed.run(way)->zero_was_read;
      way.source = testbed.twin();
      const std::vector<bool> by_twin = testbed.run(way)->zero_was_read;
      for (std::size_t i = 0; i < std::min(by_twin.size(), made.zero_was_read.size()); i++)
        made.zero_was_read[i] = made.zero_was_read[i] || by_twin[i];
    }
    const Both<Way> ways = fault().ways(testbed);
    shows_fault(fault().symptom.kind == Divergence::Kind::output ? fault().symptom.rate : 1, [&] {
      if (fault().symptom.kind != Divergence::Kind::output) return true;
      const auto first = testbed.run(ways.debug);
      const auto second = testbed.run(ways.release);
      if (first->end == Outcome::End::finished && second->end == Outcome::End::finished)
        made.difference = first_difference(*first, *second, testbed.launch(), workers_->settings().tolerance);
      return made.difference.has_value();
    });
    return made;
  }

  Verdict guard_as_program(const Source& candidate) {
    if (!guards_as_program_) return {Verdict::Kind::same_fault};
    const std::optional<std::string> objection = verify(reproducer_of(candidate)).objection;
    program_objections_ += objection.has_value();
    return objection ? Verdict{Verdict::Kind::other_fault, *objection} : Verdict{Verdict::Kind::same_fault};
  }

  std::shared_ptr<LaunchWorkers> workers_;
  LaunchIdentity identity_;
  NvccCheck nvcc_;
  Guards guards_;
  bool guards_as_program_;  // Where the emulator cannot run the kernel, for one, compute-sanitizer needs a program.
  std::atomic<int> program_objections_ = 0;
  std::mutex mutex_;
  std::deque<std::shared_ptr<Candidate>> accepted_;
  std::deque<std::pair<std::uint64_t, HostEpilogue>> epilogues_;
};

}  // namespace

std::shared_ptr<CudaSubject> make_launch_subject(std::shared_ptr<LaunchWorkers> workers, LaunchIdentity identity) {
  return std::make_shared<LaunchSubject>(std::move(workers), std::move(identity));
}

std::shared_ptr<CudaSubject> restore_launch_subject(const Settings& settings, const nlohmann::json& identity) {
  return make_launch_subject(std::make_shared<LaunchWorkers>(settings), identity.at("launch").get<LaunchIdentity>());
}

}  // namespace cushrink::launch

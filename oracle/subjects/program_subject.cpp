#include "oracle/subjects/program_subject.h"

#include <atomic>
#include <bit>

#include "oracle/fault/guards.h"
#include "oracle/subjects/investigation.h"
#include "oracle/subjects/launch_subject.h"
#include "oracle/subjects/nvcc_check.h"
#include "oracle/subjects/verification.h"
#include "source/tokens.h"
#include "support/errors.h"

namespace cushrink {
namespace {

// Clang's likeness of a program takes a fraction of nvcc's time, so it judges the candidates if it shows the fault too.
// The guards always have nvcc's build.
constexpr int objections_to_give_up_likeness = 8;

Reproducer with_twin(const Source& candidate) {
  return {candidate.undo(), candidate.can_undo() ? std::optional(candidate) : std::nullopt};
}

class ProgramSubject final : public CudaSubject {
 public:
  ProgramSubject(Settings settings, Fault fault, Baseline baseline)
      : settings_(std::move(settings)), baseline_(std::move(baseline)), guards_(std::move(fault)) {}

  std::string name() const override { return "program"; }

  void try_likeness(const Source& faulty) {
    nvcc_.trust(faulty);
    if (guards_.fault().contrast != Contrast::builds_on_gpu && !likeness_serves_)
      likeness_serves_ = judge_likeness(faulty).interesting();
  }

  Verdict judge(const Source& candidate) override {
    if (likeness_serves_ && objections_ < objections_to_give_up_likeness) {
      const Verdict verdict = judge_likeness(candidate);
      const NvccCheck::Refusal refusal = verdict.interesting() ? refusal_of(candidate) : std::nullopt;
      return refusal ? Verdict{Verdict::Kind::not_built, *refusal} : verdict;
    }
    const std::shared_ptr<ProgramTestbed> testbed = testbed_of(candidate);
    Verdict verdict = guards_.quick(*testbed);
    if (!verdict.interesting()) return verdict;
    // What Clang refuses may be gone after some more steps.
    if (std::has_single_bit(++successes_)) try_likeness(candidate);
    const std::lock_guard lock(mutex_);
    accepted_ = {candidate, testbed};
    return verdict;
  }

  Verdict guard(const Source& candidate) override {
    Verdict verdict = guards_.thorough(*testbed_of(candidate));
    if (!verdict.interesting() && likeness_serves_) objections_++;
    return verdict;
  }

  std::vector<std::string> guards() const override { return guards_.phrases(settings_); }

  nlohmann::json identity() const override {
    return {{"subject", name()}, {"fault", guards_.fault()}, {"baseline", baseline_}};
  }

  Reproducer reproducer_of(const Source& candidate) override { return with_twin(candidate); }
  Settings settings_for(const Source& /*reproducer*/) const override { return settings_; }
  bool takes_input() const override { return true; }
  bool is_flaky() const override { return guards_.fault().symptom.rate < 1; }
  Verification verify(const Reproducer& reproducer) override {
    return verify_program(reproducer, settings_, baseline_, guards_.fault());
  }

  std::size_t goal(std::size_t tokens) const override { return may_lie_in_one_launch() ? tokens / 2 : 0; }
  // Its last candidates and its last guard take far longer than its verification.
  Seconds time_to_end(Seconds examination) const override { return 3 * examination + Seconds(2); }

  // A launch may stand on its own once the program has shrunk.
  std::optional<Start> next(const Source& best) override {
    if (!may_lie_in_one_launch()) return {};
    try {
      const Case smaller = investigate(examine(best.undo(), settings_));
      const Fault& found = smaller.fault;
      const Fault& own = guards_.fault();
      const bool is_same = own.finding ? found.finding && is_same_finding(*found.finding, *own.finding)
                                       : own.cure == Cure::none || found.cure == own.cure;
      if (!smaller.launch || !is_same) return {};
      Start start = launch::start_with_launch(*smaller.launch, found, smaller.examination.source);
      start.notes.emplace_back("A launch was isolated once the program had shrunk.");
      return start.subject ? std::optional(std::move(start)) : std::nullopt;
    } catch (const UsageError&) {
      return {};
    }
  }

 private:
  bool may_lie_in_one_launch() const {
    const Fault& fault = guards_.fault();
    if (fault.finding) return fault.finding->kind != emulator::Finding::Kind::stream_race;
    return !is_for_host(fault.cure) && fault.cure != Cure::serialised && fault.cure != Cure::writable_symbol;
  }

  Verdict judge_likeness(const Source& candidate) const {
    const Reproducer both = with_twin(candidate);
    const Likeness likeness = is_for_host(guards_.fault().cure) ? Likeness::unoptimised : Likeness::all;
    ProgramTestbed testbed(both.source, both.twin, settings_, baseline_, likeness);
    return guards_.quick(testbed);
  }

  NvccCheck::Refusal refusal_of(const Source& candidate) {
    return nvcc_.refusal(candidate, {}, [&] {
      const Testbed::Built built = testbed_of(candidate)->built({});
      return built.succeeded ? NvccCheck::Refusal() : built.log;
    });
  }

  // The guards follow soon on a candidate that was accepted, and reuse its builds.
  std::shared_ptr<ProgramTestbed> testbed_of(const Source& candidate) {
    const std::lock_guard lock(mutex_);
    if (accepted_.second && &accepted_.first.text() == &candidate.text()) return accepted_.second;
    const Reproducer both = with_twin(candidate);
    return std::make_shared<ProgramTestbed>(both.source, both.twin, settings_, baseline_);
  }

  Settings settings_;
  Baseline baseline_;
  Guards guards_;
  NvccCheck nvcc_;
  std::atomic<unsigned> successes_ = 0;
  std::atomic<bool> likeness_serves_ = false;
  std::atomic<int> objections_ = 0;
  std::mutex mutex_;
  std::pair<Source, std::shared_ptr<ProgramTestbed>> accepted_;
};

}  // namespace

std::shared_ptr<CudaSubject> make_program_subject(const Settings& settings, Fault fault, Baseline baseline,
                                                  const std::optional<Source>& first) {
  auto subject = std::make_shared<ProgramSubject>(settings, std::move(fault), std::move(baseline));
  if (first) subject->try_likeness(*first);
  return subject;
}

std::shared_ptr<CudaSubject> restore_program_subject(const Settings& settings, const nlohmann::json& identity) {
  return make_program_subject(settings, identity.at("fault").get<Fault>(), identity.at("baseline").get<Baseline>());
}

}  // namespace cushrink

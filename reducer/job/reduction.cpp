#include "reducer/job/reduction.h"

#include "oracle/run/executable.h"
#include "oracle/subjects/compilation/compilation_subject.h"
#include "oracle/subjects/launch_subject.h"
#include "reducer/job/choose_passes.h"
#include "reducer/job/tally_report.h"
#include "reducer/job/tidy.h"
#include "reducer/job/verify.h"
#include "support/deadline.h"

namespace cushrink {
namespace {

// Headers are worth having in the reproducer if they add no more than this.
constexpr std::size_t tokens_for_headers = 1000;
// A miscompile of this many tokens is read at a glance, so a random walk would only cost time.
constexpr std::size_t small_enough_launch = 160;
// Finding a miscompile's line takes some thirty builds, so a launch of more tokens than this is reduced first.
constexpr std::size_t largest_specimen = 8000;

template <typename Action>
auto persistently(const Action& action) {
  return with_retries(first_retry_pause, action);
}

}  // namespace

Reduction::Reduction(const JobFolder& folder, Checkpoint checkpoint, ProgressReporter& reporter)
    : progress_(reporter),
      job_(std::move(checkpoint.job)),
      state_(std::move(checkpoint.search)),
      writer_(folder, job_, reporter, state_.best->source) {}

Report Reduction::start(const Examination& examination) {
  job_.settings = examination.settings;
  job_.original = examination.source;
  job_.examination_seconds = progress_.progress().seconds;
  job_.report.reproducer_name = "repro" + fs::path(file_name_for(job_.original)).extension().string();
  report_step(job_.report, 0, job_.report.before.tokens);
  writer_.set_reproducer(job_.original);
  diagnosis_.emplace(examination, specimen_.emplace().get_future());
  return run([&] {
    progress_.begin("isolating");
    adopt(persistently([&] { return choose_subject(examination); }));
    if (subject_->name() != "launch" || state_.best->weight.tokens <= largest_specimen) hand_over_specimen();
  });
}

Report Reduction::resume() {
  job_.settings.jobs = job_.options.settings.jobs;
  shown_ = best_to_show(state_);
  return run([&] { restore(); });
}

Report Reduction::run(const std::function<void()>& prepare) {
  try {
    prepare();
    const bool in_time = shrink();
    hand_over_specimen();
    verify(in_time);
    job_.report.finished = in_time;
    if (!in_time) request_stop(StopReason::time_limit);
  } catch (const Stopped&) {
    job_.report.finished = false;
  }
  save(state_, {});
  writer_.conclude(state_);
  return job_.report;
}

void Reduction::adopt(Start start) {
  writer_.add_notes(start.notes);
  subject_ = std::move(start.subject);
  job_.subject = subject_->identity();
  job_.report.subject = subject_->name();
  job_.report.guards = subject_->guards();
  set_reproducer_commands(job_.report, settings_for_reproducer());
  start_from(std::move(start.source), "start with the " + subject_->name());
}

void Reduction::start_from(Source source, const std::string& reason) {
  state_ = SearchState(std::move(source), state_.tally);
  shown_ = best_to_show(state_);  // No guard has seen it, so the last reproducer stays.
  save(state_, {{reason, state_.best->source, state_.best->weight.tokens}});
}

void Reduction::restore() {
  progress_.begin("examining");
  job_.report.finished = job_.report.verified = false;
  for (Behaviour* stale : {&job_.report.reproducer_debug, &job_.report.reproducer_release}) *stale = {stale->command};
  subject_ = restore_subject(job_.settings, job_.subject);
  const auto shows_fault = [&](const Version& version) {
    return persistently([&] { return subject_->judge(version.source); }).interesting();
  };
  const VersionPtr saved = state_.best;
  while (!shows_fault(*state_.best) && !shows_fault(*state_.best)) {
    if (!state_.go_back()) {
      throw EnvironmentError(
          "the fault no longer shows, so nothing was changed. Resume with the GPU and the toolkit that the job began "
          "with.");
    }
  }
  if (state_.best != saved) {
    writer_.add_notes({"The saved program no longer showed the fault, so the job went back to an earlier one."});
    state_.cache = std::make_shared<VerdictCache>();
    save(state_, {{"going back", state_.best->source, state_.best->weight.tokens}});
  }
  if (!job_.diagnosed) diagnosis_.emplace(persistently([&] { return examine(job_.original, job_.settings); }));
}

// False if it left off so that the reproducer can be verified within the time limit.
bool Reduction::shrink() {
  SearchOptions options{.passes = passes_without(job_.options.removed_passes),
                        .dialect = dialect_of(job_.settings),
                        .parser = parse,
                        .jobs = job_.settings.jobs,
                        .flaky = job_.report.divergence.rate < 1};
  const Seconds longest_reserve = time_left() / 3;
  if (language_of(job_.report.reproducer_name) == Language::ptx) options.dialect.language = Language::ptx;
  options.is_worth_a_walk = [this](const Version& version) {
    if (subject_->name() != "launch" || version.weight.tokens <= small_enough_launch) return false;
    return cause_so_far().kind == "miscompile";
  };
  SearchObserver observer = progress_.observer();
  observer.save = [this](const SearchState& state, const std::vector<AcceptedStep>& steps) { save(state, steps); };
  for (;;) {
    progress_.begin("reducing");
    const bool whole_program = subject_->name() == "program";
    const std::size_t tokens = state_.best->weight.tokens;
    options.goal = whole_program ? tokens / 2 : 0;
    // Verifying takes two examinations' time. A whole program's last candidates and last guard take far longer.
    options.reserve = std::min(Seconds((whole_program ? 6 : 2) * job_.examination_seconds + 2), longest_reserve);
    const SearchEnd end = search(*subject_, state_, options, observer);
    if (end == SearchEnd::out_of_time) return false;
    const bool isolated = whole_program && state_.best->weight.tokens < tokens && try_isolation();
    if (end == SearchEnd::fixed_point && !isolated && !try_inlining_headers()) return true;
  }
}

bool Reduction::try_isolation() {
  progress_.begin("isolating");
  try {
    const Examination examination = persistently([&] { return examine(state_.best->source, job_.settings); });
    Start start = examination.has_fault() ? persistently([&] { return isolate_launch(examination); }) : Start{};
    if (!start.subject) return false;
    start.notes.emplace_back("A launch was isolated once the program had shrunk.");
    adopt(std::move(start));
    return true;
  } catch (const UsageError&) {
    return false;
  }
}

bool Reduction::try_inlining_headers() {
  if (subject_->name() != "compilation" || job_.with_includes) return false;
  std::optional<Source> inlined =
      persistently([&] { return inline_headers(state_.best->source, job_.settings, *subject_); });
  if (!inlined) return false;
  writer_.add_notes({"The failure needs a header, so its text is reduced too."});
  job_.with_includes = state_.best->source;
  subject_ = restore_subject(job_.settings, job_.subject);  // It forgets its shortcuts.
  start_from(std::move(*inlined), "inline the headers");
  return true;
}

void Reduction::hand_over_specimen() {
  if (!specimen_) return;
  specimen_->set_value({subject_->name() == "launch" ? subject_ : nullptr, state_.best->source});
  specimen_.reset();
}

Cause Reduction::cause_so_far() const { return diagnosis_ ? diagnosis_->cause() : job_.report.cause; }

// The reproducer is worth having even if the cause cannot be named.
void Reduction::await_cause() {
  if (!diagnosis_) return;
  if (!diagnosis_->is_final()) progress_.begin("diagnosing");
  try {
    diagnosis_->wait();
  } catch (const Stopped&) {
    throw;
  } catch (const std::exception& error) {
    writer_.add_notes({std::string("The experiments for the cause were cut short: ") + error.what()});
  }
  job_.report.cause = diagnosis_->cause();
  job_.diagnosed = true;
  diagnosis_.reset();
}

void Reduction::verify(bool in_time) {
  progress_.begin("verifying");
  std::vector<Source> candidates = state_.earlier;
  candidates.push_back(state_.best->source);
  if (job_.with_includes) candidates.insert(candidates.begin(), *job_.with_includes);
  if (&best_to_show(state_) != &state_.best->source) candidates.resize(1);

  Report& report = job_.report;
  const std::optional<Depth> depth = depth_of_verification(subject_->name(), cause_so_far(), in_time);
  const Extras extras{.sass = true, .expected = report.divergence.kind};
  for (auto candidate = candidates.rbegin(); candidate != candidates.rend() && !report.verified; ++candidate) {
    const Source reproducer = persistently([&] { return reproducer_of(*candidate); });
    const auto verification =
        persistently([&] { return examine_reproducer(reproducer, settings_for_reproducer(), extras, depth); });
    if (in_time) await_cause();
    if (!verification || !has_same_fault(*verification, job_)) continue;
    if (candidate != candidates.rbegin())
      writer_.add_notes(
          {"The smallest program lost the fault when nvcc built it from scratch, so this is an earlier one."});
    complete_cause(report.cause, verification->cause);
    if (const auto& findings = verification->examination.sanitizer_findings)
      writer_.add_notes({describe_sanitizer_findings(*findings)});
    describe_reproducer(report, verification->examination);
    report.verified = true;
    shown_ = best_to_show(state_);
    writer_.set_reproducer(reproducer);
  }
  if (!report.verified)
    writer_.add_notes(
        {"No reduced program showed the same fault when nvcc built it from scratch. The reproducer is the smallest, "
         "and is not verified."});
  progress_.set_size(report.after);
}

const Source& Reduction::best_to_show(const SearchState& state) const {
  const bool too_large =
      job_.with_includes && state.best->weight.tokens > measure(job_.with_includes->text()).tokens + tokens_for_headers;
  return too_large ? *job_.with_includes : state.best->source;
}

Source Reduction::reproducer_of(const Source& candidate) {
  return tidy(subject_->reproducer(candidate), language_of(job_.report.reproducer_name) != Language::ptx);
}

// The reproducer of a compiler's failure needs no main.
Settings Reduction::settings_for_reproducer() const {
  Settings settings = job_.settings;
  if (subject_->name() == "compilation" && job_.report.reproducer_name.ends_with(".cu") && !job_.subject.at("links")) {
    settings.common_flags.emplace_back("-c");
  }
  return subject_->name() == "launch" ? launch::for_reproducer(settings) : settings;
}

void Reduction::save(const SearchState& state, const std::vector<AcceptedStep>& steps) {
  if (diagnosis_) {
    job_.diagnosed = diagnosis_->is_final();
    job_.report.cause = diagnosis_->cause();
  }
  if (const Source& best = best_to_show(state); subject_ && shown_->text() != best.text()) {
    try {
      writer_.set_reproducer(reproducer_of(best));
      shown_ = best;
    } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch)
      // The last reproducer stays, and the checkpoint still has to be written.
    }
  }
  writer_.save(state, steps);
}

}  // namespace cushrink

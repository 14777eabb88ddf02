#include "reducer/job/reduction.h"

#include "reducer/job/choose_passes.h"
#include "reducer/job/tally_report.h"
#include "reducer/job/tidy.h"
#include "support/deadline.h"

namespace cushrink {
namespace {

// Headers are worth having in the reproducer if they add no more than this.
constexpr std::size_t tokens_for_headers = 1000;
// With so many, work that may be needed later is begun at once.
constexpr unsigned cores_to_spare = 12;

// In the arena, so that it counts against -j.
template <typename Action>
auto persistently(const Action& action) {
  return cushrink::start([&] { return with_retries(first_retry_pause, action); }).get();
}

}  // namespace

Reduction::Reduction(const JobFolder& folder, Checkpoint checkpoint, ProgressReporter& reporter)
    : progress_(reporter),
      job_(std::move(checkpoint.job)),
      state_(std::move(checkpoint.search)),
      writer_(folder, job_, reporter, state_.best->source) {}

Report Reduction::start(const Case& investigated) {
  job_.report.reproducer_name = "repro" + fs::path(file_name_for(investigated.examination.source)).extension().string();
  return start(investigated.examination.settings, investigated.examination.source, [&] {
    const auto start_diagnosis = [&] {
      if (!diagnosis_) diagnosis_.emplace(job_.report.cause, [investigated] { return diagnose(investigated); });
    };
    // Shrinking the launch's data leaves most cores of a large machine idle.
    if (job_.settings.jobs >= cores_to_spare) start_diagnosis();
    Start first = start_of(investigated);
    start_diagnosis();
    return first;
  });
}

Report Reduction::start(const Settings& settings, const Source& original, const std::function<Start()>& choose) {
  job_.settings = settings;
  job_.original = original;
  job_.examination_seconds = progress_.progress().seconds;
  report_step(job_.report, 0, job_.report.before.tokens);
  writer_.set_reproducer({original});
  return run([&] {
    progress_.begin("isolating", "shrinking the launch's data");
    adopt(persistently(choose));
    job_.diagnosed = !diagnosis_;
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
  verifying_.clear();
  writer_.add_notes(start.notes);
  if (start.may_grow) job_.with_includes = state_.best->source;
  if (start.subject) subject_ = std::move(start.subject);
  job_.subject = subject_->identity();
  job_.report.subject = subject_->name();
  job_.report.guards = subject_->guards();
  job_.report.reproducer_takes_input = subject_->takes_input();
  state_ = SearchState(std::move(start.source), state_.tally);
  const std::string reason = start.may_grow ? "inline the headers" : "start with the " + subject_->name();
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
  job_.report.guards = subject_->guards();
  if (state_.best != saved) {
    writer_.add_notes({"The saved program no longer showed the fault, so the job went back to an earlier one."});
    state_.cache = std::make_shared<VerdictCache>();
    save(state_, {{"going back", state_.best->source, state_.best->weight.tokens}});
  }
  if (job_.diagnosed) return;
  diagnosis_.emplace(job_.report.cause,
                     [source = job_.original, settings = job_.settings, wanted = job_.options.finding] {
                       return diagnose(investigate(examine(source, settings), wanted));
                     });
}

// False if it left off so that the reproducer can be verified within the time limit.
bool Reduction::shrink() {
  SearchOptions options{.passes = passes_without(job_.options.removed_passes),
                        .dialect = dialect_of(job_.settings),
                        .parser = parse,
                        .jobs = job_.settings.jobs,
                        .flaky = subject_->is_flaky()};
  const Seconds longest_reserve = time_left() / 3;
  if (language_of(job_.report.reproducer_name) == Language::ptx) options.dialect.language = Language::ptx;
  options.is_worth_a_walk = [this](const Version& version) { return subject_->is_worth_a_walk(version.weight.tokens); };
  SearchObserver observer = progress_.observer();
  observer.save = [this](const SearchState& state, const std::vector<AcceptedStep>& steps) { save(state, steps); };
  if (options.jobs >= cores_to_spare) observer.stalled = [this](const Version& best) { start_verifying(best.source); };
  for (;;) {
    progress_.begin("reducing");
    const std::size_t tokens = state_.best->weight.tokens;
    options.goal = subject_->goal(tokens);
    options.reserve = std::min(subject_->time_to_end(Seconds(job_.examination_seconds)), longest_reserve);
    const SearchEnd end = search(*subject_, state_, options, observer);
    if (end == SearchEnd::out_of_time) return false;
    std::optional<Start> next;
    // A whole program that has not shrunk has no more to isolate than before.
    if (!job_.with_includes && (options.goal == 0 || state_.best->weight.tokens < tokens)) {
      if (options.goal > 0) progress_.begin("isolating");
      next = persistently([&] { return subject_->next(state_.best->source); });
    }
    if (!next && end == SearchEnd::fixed_point) next = second_try();
    if (next) {
      adopt(std::move(*next));
    } else if (end == SearchEnd::fixed_point) {
      return true;
    }
  }
}

// One edit that only NVRTC accepts spoils all the programs after it, and the last good one may be far larger.
std::optional<Start> Reduction::second_try() {
  constexpr double loss_worth_a_search = 1.25;
  std::shared_ptr<CudaSubject> stricter = subject_->stricter();
  if (!stricter) return {};
  progress_.begin("verifying");
  const auto is_verified = [&](const Source& candidate) { return !start_verifying(candidate).get().second.objection; };
  if (is_verified(state_.best->source)) return {};
  const auto good = std::find_if(state_.earlier.rbegin(), state_.earlier.rend(), is_verified);
  if (good == state_.earlier.rend() || static_cast<double>(measure(good->text()).tokens) <
                                           loss_worth_a_search * static_cast<double>(state_.best->weight.tokens))
    return {};
  const std::string objection = start_verifying(state_.best->source).get().second.objection.value();
  return Start{
      std::move(stricter),
      *good,
      {"The smallest program failed when nvcc built it from scratch (" + objection.substr(0, objection.find('\n')) +
       "), so the search went back and asked nvcc along the way."}};
}

// The reproducer is worth having even if the cause cannot be named.
void Reduction::await_cause() {
  try {
    if (diagnosis_ && !diagnosis_->is_done()) progress_.begin("diagnosing");
    if (diagnosis_) job_.report.cause = diagnosis_->wait();
    job_.diagnosed = true;
    diagnosis_.reset();
    Cause& cause = job_.report.cause;
    if (!is_worth_reconsidering(cause)) return;
    progress_.begin("diagnosing", "the reduced launch");
    persistently([&] {
      if (const auto launch = subject_->launch_of(state_.best->source))
        reconsider(cause, job_.report.divergence, *launch);
    });
  } catch (const Stopped&) {
    throw;
  } catch (const std::runtime_error& error) {
    writer_.add_notes({std::string("The experiments for the cause were cut short: ") + error.what()});
  }
}

const Task<Reduction::Verified>& Reduction::start_verifying(const Source& candidate) {
  const auto verify = [this, candidate] {
    const Reproducer reproducer = reproducer_of(candidate);
    return Verified(reproducer, subject_->verify(reproducer));
  };
  return verifying_.try_emplace(candidate.text(), [verify] { return with_retries(first_retry_pause, verify); })
      .first->second;
}

void Reduction::verify(bool in_time) {
  progress_.begin("verifying");
  std::vector<Source> candidates = state_.earlier;
  candidates.push_back(state_.best->source);
  if (job_.with_includes) candidates.insert(candidates.begin(), *job_.with_includes);
  if (&best_to_show(state_) != &state_.best->source) candidates.resize(1);

  Report& report = job_.report;
  std::string first_objection;
  for (auto candidate = candidates.rbegin(); candidate != candidates.rend() && !report.verified; ++candidate) {
    auto [reproducer, verification] = start_verifying(*candidate).get();
    if (verification.objection) {
      if (first_objection.empty())
        first_objection = verification.objection->substr(0, verification.objection->find('\n'));
      continue;
    }
    if (candidate != candidates.rbegin()) {
      writer_.add_notes({"The smallest program lost the fault when nvcc built it from scratch (" + first_objection +
                         "), so this is an earlier one."});
    }
    writer_.add_notes(verification.notes);
    reproducer.twin = verification.twin;
    describe_reproducer(report, verification.builds);
    report.contrast = verification.contrast;
    report.verified = true;
    show(best_to_show(state_), reproducer);
  }
  if (!report.verified) {
    writer_.add_notes({"No reduced program showed the same fault when nvcc built it from scratch (" + first_objection +
                       "). The reproducer is the smallest, and is not verified."});
  }
  progress_.set_size(report.after);
  if (in_time) await_cause();
}

const Source& Reduction::best_to_show(const SearchState& state) const {
  const bool too_large =
      job_.with_includes && state.best->weight.tokens > measure(job_.with_includes->text()).tokens + tokens_for_headers;
  return too_large ? *job_.with_includes : state.best->source;
}

Reproducer Reduction::reproducer_of(const Source& candidate) {
  const bool is_cxx = language_of(job_.report.reproducer_name) != Language::ptx;
  Reproducer reproducer = subject_->reproducer_of(candidate);
  // The names of inlined headers are not ours to change.
  const Renaming names = is_cxx && !job_.with_includes ? plainer_names(reproducer.source, job_.original) : Renaming();
  reproducer.source = tidy(renamed(reproducer.source, names), is_cxx);
  if (reproducer.twin) reproducer.twin = tidy(renamed(*reproducer.twin, names), is_cxx);
  return reproducer;
}

void Reduction::show(const Source& candidate, const Reproducer& reproducer) {
  set_reproducer_commands(job_.report, subject_->settings_for(reproducer.source));
  writer_.set_reproducer(reproducer);
  shown_ = candidate;
}

void Reduction::save(const SearchState& state, const std::vector<AcceptedStep>& steps) {
  if (diagnosis_) std::tie(job_.report.cause, job_.diagnosed) = diagnosis_->cause();
  if (const Source& best = best_to_show(state); subject_ && (!shown_ || shown_->text() != best.text())) {
    try {
      show(best, reproducer_of(best));
    } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch)
      // The last reproducer stays, and the checkpoint still has to be written.
    }
  }
  writer_.save(state, steps);
}

}  // namespace cushrink

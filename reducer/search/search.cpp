#include "reducer/search/search.h"

#include <algorithm>
#include <utility>

#include "reducer/search/descent.h"
#include "reducer/search/excursions.h"
#include "reducer/search/random_walk.h"
#include "reducer/search/safeguard.h"
#include "support/deadline.h"

namespace cushrink {
namespace {

constexpr Seconds tick{0.05};
constexpr Seconds progress_interval{0.2};
constexpr Seconds save_interval{4};
constexpr double cores_for_saving = 0.05;
constexpr std::size_t failures_to_stall = 100;

// Decides what each free core does next.
class Scheduler {
 public:
  explicit Scheduler(SearchContext& context)
      : context_(context),
        main_(
            std::make_shared<Descent>(context, context.state.current, context.state.records, Descent::Purpose::search)),
        safeguard_(context, main_->branch),
        excursions_(context, *main_, [this](std::size_t pass, VersionPtr version) { adopt(pass, std::move(version)); }),
        walk_(context, main_->branch,
              [this](std::size_t pass, VersionPtr version) { adopt(pass, std::move(version)); }) {
    main_->on_step = [this](const Attempt& attempt, const AttemptResult& outcome, const Version& previous) {
      credit(outcome.made, previous);
      safeguard_.add_step(outcome.made.front().pass, attempt.guard_first);
    };
  }

  SearchEnd run() {
    for (;; context_.tasks.finish(tick)) {
      throw_if_stopped();
      const std::optional<SearchEnd> pause = reason_to_pause();
      if (pause && !main_->branch.is_waiting()) safeguard_.start_guard();
      while (!pause && busy_cores() < context_.options.jobs && start_task()) continue;
      if (!pause && busy_cores() == 0 && walk_.begin()) start_task();
      if (context_.tasks.running() == 0) return pause.value_or(SearchEnd::fixed_point);
      report_progress();
      if (!pause) start_save();
      if (!pause) report_stall();
    }
  }

  // No task may be running.
  void save_at_end() {
    update_state();
    std::ranges::move(safeguard_.take_steps(), std::back_inserter(*unsaved_steps_));
    context_.observer.save(context_.state, *unsaved_steps_);
  }

 private:
  std::optional<SearchEnd> reason_to_pause() const {
    if (time_left() < context_.options.reserve) return SearchEnd::out_of_time;
    if (context_.state.best->weight.tokens < context_.options.goal) return SearchEnd::goal;
    return {};
  }

  std::size_t busy_cores() const { return context_.tasks.running() - (saving_.is_running() ? 1 : 0); }

  bool start_task() {
    if (walk_.is_under_way()) {
      if ((safeguard_.is_due() && safeguard_.start_guard()) || walk_.start_task()) return true;
      if (walk_.is_under_way()) return false;
    }
    if (main_->start_merge()) return true;
    if (safeguard_.doubts_best() && safeguard_.start_recheck()) return true;
    if (safeguard_.is_due() && safeguard_.start_guard()) return true;
    if (main_->start_proposing()) return true;
    if (main_->branch.queue().is_promising() && main_->start_chunk()) return true;
    // An excursion that wins, or a queue that turns out to be stale, leaves new work for the main branch.
    if (excursions_.start_task() || main_->start_proposing() || main_->start_chunk()) return true;
    if (main_->start_proposing() || excursions_.start_task() || main_->start_proposing()) return true;
    return safeguard_.start_guard() || (busy_cores() == 0 && safeguard_.start_recheck());
  }

  void adopt(std::size_t pass, VersionPtr version) {
    context_.tally_of(pass).tokens_gained +=
        static_cast<double>(main_->branch.current()->weight.tokens - version->weight.tokens);
    main_->branch.jump_to(std::move(version));
    safeguard_.add_step(pass, false);
  }

  // The chunks of a merge share its gain by their worth.
  void credit(const Chunks& chunks, const Version& previous) {
    const auto gain = static_cast<double>(previous.weight.tokens - main_->branch.current()->weight.tokens);
    const double share = gain / worth_of(chunks);
    for (const Chunk& chunk : chunks) context_.tally_of(chunk.pass).tokens_gained += share * chunk.worth();
  }

  void report_progress() {
    if (Pace::Clock::now() - reported_ < progress_interval) return;
    reported_ = Pace::Clock::now();
    context_.observer.progress(*main_->branch.current(), context_.state.tally, context_.latest_pass);
  }

  void report_stall() {
    const VersionPtr& current = main_->branch.current();
    const std::size_t judged = context_.state.tally.judged;
    if (std::exchange(watched_, current) != current) stalls_at_ = judged + failures_to_stall;
    if (judged < stalls_at_ || current != context_.state.best || !main_->is_stuck()) return;
    stalls_at_ = SIZE_MAX;
    if (!context_.options.is_worth_a_walk(*current)) context_.observer.stalled(*current);
  }

  void update_state() {
    EditRecords& records = main_->branch.queue().records();
    context_.state.current = main_->branch.current();
    records.prune(*context_.state.best, *context_.state.current);
    context_.state.records = records;
  }

  void start_save() {
    if (!saving_.is_due() || (!safeguard_.has_steps() && Pace::Clock::now() - saved_ < save_interval)) return;
    saving_.begin();
    saved_ = Pace::Clock::now();
    update_state();
    *unsaved_steps_ = safeguard_.take_steps();
    context_.tasks.start(
        [&context = context_, state = context_.state, steps = unsaved_steps_] {
          with_retries(context.options.retry_pause, [&] { context.observer.save(state, *steps); });
          steps->clear();
          return true;
        },
        [this](bool, Seconds time) { saving_.end(time, cores_for_saving, save_interval); });
  }

  SearchContext& context_;
  std::shared_ptr<Descent> main_;
  Safeguard safeguard_;
  Excursions excursions_;
  RandomWalk walk_;
  Pace saving_;
  std::shared_ptr<std::vector<AcceptedStep>> unsaved_steps_ = std::make_shared<std::vector<AcceptedStep>>();
  Pace::Clock::time_point saved_ = Pace::Clock::now();
  Pace::Clock::time_point reported_;
  VersionPtr watched_;
  std::size_t stalls_at_ = SIZE_MAX;  // In judged candidates.
};

}  // namespace

SearchEnd search(Subject& subject, SearchState& state, const SearchOptions& options, const SearchObserver& observer) {
  SearchContext context(subject, state, options, observer);
  Scheduler scheduler(context);
  SearchEnd end{};
  try {
    end = scheduler.run();
  } catch (...) {
    context.tasks.abandon();
    scheduler.save_at_end();
    throw;
  }
  scheduler.save_at_end();
  return end;
}

}  // namespace cushrink

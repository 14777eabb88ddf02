#include "reducer/search/search.h"

#include <algorithm>

#include "reducer/search/descent.h"
#include "reducer/search/excursions.h"
#include "reducer/search/safeguard.h"
#include "reducer/search/stroll.h"
#include "support/deadline.h"

namespace cushrink {
namespace {

constexpr Seconds kTick{0.05};
constexpr Seconds kProgressInterval{0.2};
constexpr Seconds kSaveInterval{4};
constexpr double kCoresForSaving = 0.05;

// Decides what each free core does next.
class Scheduler {
 public:
  explicit Scheduler(Workshop& shop)
      : shop_(shop),
        main_(std::make_shared<Descent>(shop, shop.state.current, shop.state.records, Descent::Purpose::search)),
        safeguard_(shop, main_->branch),
        excursions_(shop, *main_, [this](std::size_t pass, VersionPtr version) { adopt(pass, std::move(version)); }),
        stroll_(shop, main_->branch,
                [this](std::size_t pass, VersionPtr version) { adopt(pass, std::move(version)); }) {
    main_->on_step = [this](const Attempt& attempt, const Outcome& outcome, const Version& previous) {
      credit(outcome.made, previous);
      safeguard_.add_step(outcome.made.front().pass, attempt.guard_first);
    };
  }

  SearchEnd run() {
    for (;; shop_.tasks.finish(kTick)) {
      throw_if_stopped();
      const std::optional<SearchEnd> pause = reason_to_pause();
      if (pause && !main_->branch.is_waiting()) safeguard_.start_guard();
      while (!pause && busy_cores() < shop_.options.jobs && start_task()) continue;
      if (!pause && busy_cores() == 0 && stroll_.begin()) start_task();
      if (shop_.tasks.running() == 0) return pause.value_or(SearchEnd::fixed_point);
      report_progress();
      if (!pause) start_save();
    }
  }

  // No task may be running.
  void save_at_end() {
    update_state();
    std::ranges::move(safeguard_.take_steps(), std::back_inserter(*unsaved_steps_));
    shop_.observer.save(shop_.state, *unsaved_steps_);
  }

 private:
  std::optional<SearchEnd> reason_to_pause() const {
    if (time_left() < shop_.options.reserve) return SearchEnd::out_of_time;
    if (shop_.state.best->weight.tokens < shop_.options.goal) return SearchEnd::goal;
    return {};
  }

  std::size_t busy_cores() const { return shop_.tasks.running() - (saving_.is_running() ? 1 : 0); }

  bool start_task() {
    if (stroll_.is_under_way()) {
      if ((safeguard_.is_due() && safeguard_.start_guard()) || stroll_.start_task()) return true;
      if (stroll_.is_under_way()) return false;
    }
    if (main_->start_merge()) return true;
    if (safeguard_.doubts_best() && safeguard_.start_recheck()) return true;
    if (safeguard_.is_due() && safeguard_.start_guard()) return true;
    if (main_->start_survey()) return true;
    if (main_->branch.agenda().is_promising() && main_->start_chunk()) return true;
    // An excursion that wins, or an agenda that turns out to be stale, leaves new work for the main branch.
    if (excursions_.start_task() || main_->start_survey() || main_->start_chunk()) return true;
    if (main_->start_survey() || excursions_.start_task() || main_->start_survey()) return true;
    return safeguard_.start_guard() || (busy_cores() == 0 && safeguard_.start_recheck());
  }

  void adopt(std::size_t pass, VersionPtr version) {
    shop_.tally_of(pass).tokens_gained +=
        static_cast<double>(main_->branch.current()->weight.tokens - version->weight.tokens);
    main_->branch.jump_to(std::move(version));
    safeguard_.add_step(pass, false);
  }

  // The chunks of a merge share its gain by their worth.
  void credit(const Chunks& chunks, const Version& previous) {
    const auto gain = static_cast<double>(previous.weight.tokens - main_->branch.current()->weight.tokens);
    const double share = gain / worth_of(chunks);
    for (const Chunk& chunk : chunks) shop_.tally_of(chunk.pass).tokens_gained += share * chunk.worth();
  }

  void report_progress() {
    if (Pace::Clock::now() - reported_ < kProgressInterval) return;
    reported_ = Pace::Clock::now();
    shop_.observer.progress(*main_->branch.current(), shop_.state.tally, shop_.latest_pass);
  }

  void update_state() {
    EditRecords& records = main_->branch.agenda().records();
    shop_.state.current = main_->branch.current();
    records.prune(*shop_.state.best, *shop_.state.current);
    shop_.state.records = records;
  }

  void start_save() {
    if (!saving_.is_due() || (!safeguard_.has_steps() && Pace::Clock::now() - saved_ < kSaveInterval)) return;
    saving_.begin();
    saved_ = Pace::Clock::now();
    update_state();
    *unsaved_steps_ = safeguard_.take_steps();
    shop_.tasks.start(
        [&shop = shop_, state = shop_.state, steps = unsaved_steps_] {
          with_retries(shop.options.retry_pause, [&] { shop.observer.save(state, *steps); });
          steps->clear();
          return true;
        },
        [this](bool, Seconds time) { saving_.end(time, kCoresForSaving, kSaveInterval); });
  }

  Workshop& shop_;
  std::shared_ptr<Descent> main_;
  Safeguard safeguard_;
  Excursions excursions_;
  Stroll stroll_;
  Pace saving_;
  std::shared_ptr<std::vector<AcceptedStep>> unsaved_steps_ = std::make_shared<std::vector<AcceptedStep>>();
  Pace::Clock::time_point saved_ = Pace::Clock::now();
  Pace::Clock::time_point reported_;
};

}  // namespace

SearchEnd search(Subject& subject, SearchState& state, const SearchOptions& options, const SearchObserver& observer) {
  Workshop shop(subject, state, options, observer);
  Scheduler scheduler(shop);
  SearchEnd end{};
  try {
    end = scheduler.run();
  } catch (...) {
    shop.tasks.abandon();
    scheduler.save_at_end();
    throw;
  }
  scheduler.save_at_end();
  return end;
}

}  // namespace cushrink

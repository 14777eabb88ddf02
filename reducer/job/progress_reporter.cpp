#include "reducer/job/progress_reporter.h"

#include <algorithm>
#include <condition_variable>

namespace cushrink {
namespace {

constexpr Seconds tick{0.2};
constexpr double seconds_in_rate = 10;

}  // namespace

ProgressReporter::ProgressReporter(Listener listener, Progress so_far)
    : listener_(std::move(listener)),
      progress_(std::move(so_far)),
      start_(std::chrono::steady_clock::now() - Seconds(progress_.seconds)),
      ticker_([this](const std::stop_token& stop) {
        std::condition_variable_any never;
        std::unique_lock lock(mutex_);
        while (!never.wait_for(lock, stop, tick, [&] { return stop.stop_requested(); })) {
          advance_clock();
          if (!progress_.stage.empty()) listener_.progress(progress_);
        }
      }) {}

void ProgressReporter::advance_clock() {
  progress_.seconds = Seconds(std::chrono::steady_clock::now() - start_).count();
  recent_counts_.emplace_back(progress_.seconds, progress_.candidates);
  while (recent_counts_.front().first < progress_.seconds - seconds_in_rate) recent_counts_.pop_front();
  const auto [then, candidates_then] = recent_counts_.front();
  if (progress_.seconds > then) {
    progress_.candidates_per_second =
        static_cast<double>(progress_.candidates - candidates_then) / (progress_.seconds - then);
  }
}

void ProgressReporter::begin(const std::string& stage, const std::string& step) {
  const std::lock_guard lock(mutex_);
  progress_.stage = stage;
  progress_.pass = step;
  recent_counts_.clear();
  advance_clock();
  listener_.progress(progress_);
}

void ProgressReporter::set_size_before(Size size) {
  const std::lock_guard lock(mutex_);
  progress_.before = progress_.now = size;
}

void ProgressReporter::set_size(Size size) {
  const std::lock_guard lock(mutex_);
  progress_.now = size;
}

void ProgressReporter::note(const std::string& text) {
  const std::lock_guard lock(mutex_);
  listener_.note(text);
}

Progress ProgressReporter::progress() {
  const std::lock_guard lock(mutex_);
  advance_clock();
  return progress_;
}

SearchObserver ProgressReporter::observer(Size elsewhere) {
  SearchObserver observer;
  observer.note = [this](const std::string& text) { note(text); };
  observer.progress = [this, elsewhere](const Version& current, const Tally& tally, const std::string& pass) {
    const Size size{current.weight.tokens,
                    static_cast<std::size_t>(std::ranges::count_if(current.tokens, &Token::starts_line))};
    const std::lock_guard lock(mutex_);
    progress_.now = {size.tokens + elsewhere.tokens, size.lines + elsewhere.lines};
    progress_.candidates = tally.judged;
    progress_.pass = pass;
  };
  return observer;
}

}  // namespace cushrink

#pragma once

#include <functional>
#include <list>
#include <memory>

#include "reducer/search/descent.h"

namespace cushrink {

// Gets a stuck search going again. An excursion takes one growing step, such as inlining a call, and cleans up after it
// on a branch of its own. It wins as soon as that branch is smaller than the main one. Several run at once.
class Excursions {
 public:
  using OnWin = std::function<void(std::size_t pass, VersionPtr version)>;

  Excursions(SearchContext& context, Descent& main, OnWin on_win)
      : context_(context), main_(main), on_win_(std::move(on_win)) {}

  // Starts one task if there is one to start.
  bool start_task();

 private:
  struct Excursion {
    Chunk step;
    VersionPtr from;
    std::shared_ptr<Descent> clean_up;  // Null while the step itself is judged.
  };
  using Handle = std::list<Excursion>::iterator;

  bool is_worth_trying(const Proposal& proposal) const;
  std::optional<Chunk> choose_step() const;
  void begin(Chunk step);
  void end(Handle excursion);

  SearchContext& context_;
  Descent& main_;
  OnWin on_win_;
  std::list<Excursion> open_;
  std::size_t fruitless_tries_ = 0;  // Since the last win.
};

}  // namespace cushrink

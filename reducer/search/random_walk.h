#pragma once

#include <deque>
#include <functional>
#include <random>

#include "reducer/search/descent.h"

namespace cushrink {

// Leaves a fixed point by a random walk. A miscompile can hang on code that does nothing but steer the optimiser, and
// no single part of that code can go. Among programs of the same size that still fail, some are less brittle. So the
// walk mixes sideways edits with shrinking ones, and hands each smaller program to the main branch.
class RandomWalk {
 public:
  using OnWin = std::function<void(std::size_t pass, VersionPtr version)>;

  RandomWalk(SearchContext& context, const Branch& main, OnWin on_win)
      : context_(context), main_(main), on_win_(std::move(on_win)) {}

  // Call when the main branch is at its fixed point. False if a walk is not worth it.
  bool begin();
  bool is_under_way() const { return here_ != nullptr; }
  // Starts one task if there is one to start.
  bool start_task();

 private:
  struct Moves {
    Chunks sideways;
    Chunks shrinking;
  };

  void start_proposing();
  std::optional<Chunk> choose_move();
  void settle(const Attempt& attempt, const AttemptResult& outcome);

  SearchContext& context_;
  const Branch& main_;
  OnWin on_win_;
  VersionPtr here_;
  VersionPtr joined_;        // The main branch's version, when the two last met.
  VersionPtr proposed_for_;  // The moves are for this version, or soon will be.
  Moves moves_;
  std::deque<Chunk> overtaken_;   // They succeeded on an earlier version.
  std::size_t least_ = SIZE_MAX;  // The fewest tokens that a walk has seen. The next one begins only below that.
  std::size_t fruitless_tries_ = 0;
  std::size_t running_ = 0;
  bool is_proposing_ = false;
  std::mt19937_64 random_;
};

}  // namespace cushrink

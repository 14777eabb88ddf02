#pragma once

#include <functional>
#include <optional>

#include "oracle/launch/messages.h"
#include "source/slice.h"

namespace cushrink::launch {

// Shrinks a launch as data, with the kernel compiled once. A step costs one run, where the same step on the text of a
// `main` would cost two compilations.
class Shrinker {
 public:
  using Change = std::function<void(Launch&)>;

  // Whether the kernel still has the fault on this launch. Called from many threads.
  using Test = std::function<bool(const TypedLaunch&)>;

  Shrinker(Test keeps_fault, TypedLaunch& launch, unsigned jobs)
      : keeps_fault_(std::move(keeps_fault)), typed_(launch), jobs_(jobs) {}

  const Launch& launch() const { return typed_.launch; }

  // Makes the first change that keeps the fault, and returns its index. Tries several side by side.
  std::optional<std::size_t> first_of(const std::vector<Change>& changes);
  bool attempt(const Change& change) { return first_of({change}).has_value(); }
  // Sets a count that is now `value` as low as it will go, though not below `least`.
  void lower(std::uint64_t value, std::uint64_t least, const std::function<void(Launch&, std::uint64_t)>& set);

  // The stack limit, the grid, the block and whole-number arguments.
  void shrink_work(const Slice& slice);
  // The buffers' lengths and contents, and the variables.
  void shrink_memory(const Slice& slice, bool may_cut);
  void simplify_contents(std::size_t buffer);

 private:
  void clear_parts(std::size_t buffer);

  Test keeps_fault_;
  TypedLaunch& typed_;
  unsigned jobs_;
};

}  // namespace cushrink::launch

#pragma once

#include <optional>

#include "source/syntax.h"

namespace cushrink {

// `for (T i = first; i < bound; step)`, with any comparison.
struct CountedLoop {
  static std::optional<CountedLoop> of(const Node& loop);

  // The body leaves the counter to the loop's head.
  bool body_only_reads_counter() const;
  // The counter's value in each run of the body. Nothing if they are not constant, or are more than `limit`.
  std::optional<std::vector<std::int64_t>> values(std::size_t limit) const;

  const Node& loop;
  const Node& counter;
  const Node& first;
  const Node& bound;
  const Node& body;
  std::string_view comparison;
  std::optional<std::int64_t> stride;
};

Nodes loops_of(const Syntax& syntax);

// Removes the loop's own `break` and `continue` statements, each with an `if` that does nothing else.
Edit without_jumps(const Node& loop);

}  // namespace cushrink

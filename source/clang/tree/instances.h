#pragma once

#include <map>

#include "source/syntax_draft.h"

namespace cushrink {

// Fills in what the text of a template leaves open from its instantiations, as far as they agree.
class Instances {
 public:
  // All drafts so far describe the text as it is written.
  explicit Instances(Drafts& drafts);

  // Takes away the drafts that were added since, which describe one instantiation.
  void merge();

 private:
  struct Pattern {
    Draft* draft = nullptr;
    bool seen = false;
  };

  Pattern* pattern_of(const Node& instance);
  void merge(Pattern& pattern, const Draft& instance);

  Drafts& drafts_;
  std::size_t written_;
  std::multimap<Range, Pattern> patterns_;
};

}  // namespace cushrink

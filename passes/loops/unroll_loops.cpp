#include <algorithm>

#include "passes/loops/counted_loop.h"
#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "source/literal.h"

namespace cushrink {
namespace {

constexpr std::size_t most_runs = 8;
constexpr std::size_t most_tokens = 600;

// Two copies of it would be two things.
bool is_unique(const Node& node) {
  return node.is({Kind::label, Kind::case_label}) || (node.is(Kind::variable) && node.flags.is_static);
}

class UnrollLoops final : public Pass {
 public:
  std::string_view name() const override { return "unroll-loops"; }
  std::string_view summary() const override { return "Writes out each run of a short loop"; }
  Traits traits() const override { return {.grows = true, .keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* loop : loops_of(*material.syntax)) {
      const auto counted = CountedLoop::of(*loop);
      if (!counted || !loop->uses.empty() || !counted->body_only_reads_counter()) continue;
      const auto values = counted->values(most_runs);
      if (!values || values->size() * count_tokens(material, counted->body.range) > most_tokens) continue;
      if (std::ranges::any_of(counted->body.subtree(), is_unique)) continue;
      Snippet runs;
      for (const std::int64_t value : *values) {
        Edit counter;
        for (const Node* use : counted->counter.uses) {
          counter += replace_expression(*use, Phrase::word(integer_literal(counted->counter.type, value)));
        }
        runs += copy_with(unwrapped(counted->body, *loop), counter);
      }
      out.push_back(Edit::replace(loop->range, loop->parent->is(Kind::block) ? runs : "{" + runs + "}"));
    }
  }
};

}  // namespace

const Pass& unroll_loops() {
  static const UnrollLoops pass;
  return pass;
}

}  // namespace cushrink

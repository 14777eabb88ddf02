#include "passes/loops/counted_loop.h"
#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "source/literal.h"

namespace cushrink {
namespace {

Edit with_counter(const CountedLoop& loop, const Phrase& value) {
  Edit edit = keep_only(loop.loop.range, unwrapped(loop.body, loop.loop));
  for (const Node* use : loop.counter.uses) {
    if (loop.body.contains(*use)) edit += replace_expression(*use, value);
  }
  return edit + without_jumps(loop.loop);
}

// What the loop declares stays in a block around the body.
Edit with_declarations(const Node& loop) {
  const Node& body = *loop.child(Role::body);
  const Node* init = loop.child(Role::init);
  const Node* condition = loop.child(Role::condition);
  Snippet before;
  if (init) before += init->range;
  if (const Node* sequence = loop.child(Role::operand))
    before += " = " + Phrase::of(*sequence).within(Precedence::postfix) + "[0];";
  if (condition && condition->is(Kind::declaration)) before += Snippet(condition->range) + ";";
  const Edit edit = before.pieces.empty() ? keep_only(loop.range, unwrapped(body, loop))
                                          : keep_only(loop.range, body.range, "{" + before, "}");
  return edit + without_jumps(loop);
}

// A counter becomes its first value, or its last.
class RunLoopOnce final : public Pass {
 public:
  std::string_view name() const override { return "run-loop-once"; }
  std::string_view summary() const override { return "Replaces a loop by one run of its body"; }

  void propose(const Material& material, Proposals& out) const override {
    constexpr std::size_t longest_followed = 4096;
    for (const Node* loop : loops_of(*material.syntax)) {
      const auto counted = CountedLoop::of(*loop);
      if (!counted || !counted->body_only_reads_counter() ||
          (counted->first.value.empty() && count_tokens(material, counted->first.range) > 1)) {
        out.push_back(with_declarations(*loop));
        continue;
      }
      const auto literal = [&](std::int64_t value) {
        return Phrase::word(integer_literal(counted->counter.type, value));
      };
      const auto first = integer_value(counted->first);
      out.push_back(with_counter(*counted, first ? literal(*first) : Phrase::of(counted->first)));
      const auto values = counted->values(longest_followed);
      if (!values || values->size() < 2) continue;
      if (Edit last = with_counter(*counted, literal(values->back())); last != out.back())
        out.push_back(std::move(last));
    }
  }
};

}  // namespace

const Pass& run_loop_once() {
  static const RunLoopOnce pass;
  return pass;
}

}  // namespace cushrink

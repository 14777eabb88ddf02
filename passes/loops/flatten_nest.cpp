#include "passes/loops/counted_loop.h"
#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "source/literal.h"

namespace cushrink {
namespace {

std::optional<std::int64_t> trip_count(const CountedLoop& loop) {
  const auto bound = integer_value(loop.bound);
  const bool is_plain = integer_value(loop.first) == 0 && loop.stride == 1 && loop.comparison == "<";
  return is_plain && bound > 0 && bound < 1 << 15 ? bound : std::nullopt;
}

// The outer counter stands in for the inner.
class FlattenNest final : public Pass {
 public:
  std::string_view name() const override { return "flatten-nest"; }
  std::string_view summary() const override { return "Replaces two nested loops by one that runs as often"; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* loop : loops_of(*material.syntax)) {
      const Node* around = loop->parent->is(Kind::block) ? loop->parent->parent : loop->parent;
      const auto inner = CountedLoop::of(*loop);
      const auto outer = CountedLoop::of(*around);
      if (!inner || !outer || !inner->body_only_reads_counter() || !trip_count(*inner) || !trip_count(*outer)) continue;
      Edit edit =
          replace_expression(outer->bound, Phrase::word(std::to_string(*trip_count(*inner) * *trip_count(*outer))));
      edit += keep_only(loop->range, unwrapped(inner->body, *loop));
      for (const Node* use : inner->counter.uses) {
        if (inner->body.contains(*use)) edit += Edit::replace(use->range, outer->counter.name);
      }
      out.push_back(std::move(edit));
    }
  }
};

}  // namespace

const Pass& flatten_nest() {
  static const FlattenNest pass;
  return pass;
}

}  // namespace cushrink

#include <set>

#include "passes/loops/counted_loop.h"
#include "passes/pass.h"
#include "passes/phrase.h"
#include "source/literal.h"

namespace cushrink {
namespace {

class CutTripCount final : public Pass {
 public:
  std::string_view name() const override { return "cut-trip-count"; }
  std::string_view summary() const override { return "Makes a loop run fewer times"; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* loop : loops_of(*material.syntax)) {
      const auto counted = CountedLoop::of(*loop);
      if (!counted || counted->comparison != "<" || counted->stride.value_or(0) <= 0) continue;
      const auto first = integer_value(counted->first);
      const auto bound = integer_value(counted->bound);
      if (!first || *first != static_cast<std::int32_t>(*first)) continue;
      std::set<std::int64_t> trips = {2, 4};
      if (bound && *bound > *first) trips.insert((*bound / 2 - *first / 2) / *counted->stride);
      for (const std::int64_t count : trips) {
        const std::int64_t shorter = *first + count * *counted->stride;
        if (count < 2 || (bound && shorter >= *bound)) continue;
        out.push_back(replace_expression(counted->bound, Phrase::word(std::to_string(shorter))));
      }
    }
  }
};

}  // namespace

const Pass& cut_trip_count() {
  static const CutTripCount pass;
  return pass;
}

}  // namespace cushrink

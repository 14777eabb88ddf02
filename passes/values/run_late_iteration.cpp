#include <algorithm>
#include <cstdlib>

#include "passes/loops/counted_loop.h"
#include "passes/pass.h"
#include "passes/rewrite.h"
#include "passes/values/observed.h"

namespace cushrink {
namespace {

constexpr long long most_iterations = 8;

// The counter's values at its most frequent use in the body.
const Observed* values_in_body(const Material& material, const CountedLoop& loop) {
  const Observed* best = nullptr;
  for (const Node* use : loop.counter.uses) {
    const Observed* seen = loop.body.contains(*use) ? observed(material, *use) : nullptr;
    if (seen && (!best || seen->runs > best->runs)) best = seen;
  }
  return best;
}

// The last, and where the stride is known, those just before it.
std::vector<std::string> iterations_to_try(const CountedLoop& loop, const Observed& seen) {
  std::vector<std::string> values{seen.last};
  if (!loop.stride || *loop.stride == 0) return values;
  const long long first = std::strtoll(seen.first.c_str(), nullptr, 0);
  const long long last = std::strtoll(seen.last.c_str(), nullptr, 0);
  for (long long back = 1; back < std::min(most_iterations, (last - first) / static_cast<long long>(*loop.stride));
       back++) {
    values.push_back(std::to_string(last - back * *loop.stride));
  }
  return values;
}

// Other passes keep a loop's first iterations.
class RunLateIteration final : public Pass {
 public:
  std::string_view name() const override { return "run-late-iteration"; }
  std::string_view summary() const override {
    return "Replaces a counted loop by one of the last iterations that it ran";
  }
  Traits traits() const override { return {.needs = Needs::profile}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* loop : material.syntax->all(Kind::for_loop)) {
      const auto counted = CountedLoop::of(*loop);
      const Observed* seen = counted ? values_in_body(material, *counted) : nullptr;
      if (!seen || seen->constant || seen->last.empty()) continue;
      const Range declaration{loop->child(Role::init)->range.begin, counted->first.range.begin};
      for (const std::string& value : iterations_to_try(*counted, *seen)) {
        out.push_back(keep_only(loop->range, counted->body.range, Snippet("{") + declaration + (value + ";"), "}") +
                      without_jumps(*loop));
      }
    }
  }
};

}  // namespace

const Pass& run_late_iteration() {
  static const RunLateIteration pass;
  return pass;
}

}  // namespace cushrink

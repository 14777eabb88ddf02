#include <array>

#include "passes/cuda/call_rules.h"
#include "passes/pass.h"

namespace cushrink {
namespace {

constexpr auto rules = std::to_array<CallRule>({
    {"__syncthreads_", "$0"},

    {"sync", "__syncthreads()"},
    {"sync", "__syncwarp()"},
    {"__syncwarp", "__syncwarp()"},
    {"__threadfence_", "__threadfence()"},
});

class SimplifyBarriers final : public Pass {
 public:
  std::string_view name() const override { return "simplify-barriers"; }
  std::string_view summary() const override { return "Replaces a barrier by a plainer one"; }
  bool reads(Language language) const override { return language == Language::cuda; }

  void propose(const Material& material, Proposals& out) const override { apply_call_rules(material, rules, out); }
};

}  // namespace

const Pass& simplify_barriers() {
  static const SimplifyBarriers pass;
  return pass;
}

}  // namespace cushrink

#include <fmt/format.h>

#include <algorithm>

#include "passes/ptx/change.h"
#include "passes/ptx/opcodes.h"
#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

constexpr std::size_t most_stores = 2;

// Each edit takes time in proportion to the function.
std::size_t most_values(const Function& function) {
  return std::clamp<std::size_t>(100'000 / function.size(), 10, 100);
}

// The registers that are written before the store, and fit in its place.
std::vector<std::size_t> values_before(const Function& function, std::size_t store, unsigned bytes) {
  std::vector<std::size_t> values;
  for (std::size_t index = 0; index < function.names().size(); ++index) {
    const Name& name = function.names()[index];
    const bool is_written = !name.writers.empty() && name.writers[0] < store;
    if (is_written && name.is_outermost && name.bits >= 8 && name.bits <= 8 * bytes) values.push_back(index);
  }
  return values;
}

// A wrong value is usually wrong long before it is stored, and the code in between cannot go piece by piece. The store
// keeps its address, which is known not to race.
class StoreEarlierPtxValues final : public FunctionPass {
 public:
  std::string_view name() const override { return "store-earlier-ptx-values"; }
  std::string_view summary() const override {
    return "Stores a PTX register in place of the result, and keeps only what leads to it";
  }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    std::vector<std::size_t> stores = function.instructions();
    std::erase_if(stores,
                  [&](std::size_t index) { return !global_access(function[index]).value_or(GlobalAccess{}).writes; });
    for (const std::size_t store : spread_over(stores, most_stores)) {
      const Statement& old = function[store];
      const GlobalAccess access = *global_access(old);
      std::vector<std::size_t> reads;
      if (const auto base = function.name_in(store, *access.address)) reads.push_back(*base);
      reads.emplace_back();
      for (const std::size_t value : spread_over(values_before(function, store, access.bytes), most_values(function))) {
        const Name& name = function.names()[value];
        if (old.operands[1].name == name.text) continue;
        reads.back() = value;
        Change change(function);
        change.rewrite(store,
                       fmt::format("st{}.b{} {}, {};", old.has("global") ? ".global" : "", name.bits,
                                   access.address->text, name.text),
                       reads);
        for (const std::size_t index : function.instructions()) {
          if (index > store || (index != store && std::ranges::binary_search(stores, index))) change.remove(index);
        }
        out.push_back(change.sliced_for(store));
      }
    }
  }
};

}  // namespace

const Pass& store_earlier_ptx_values() {
  static const StoreEarlierPtxValues pass;
  return pass;
}

}  // namespace cushrink

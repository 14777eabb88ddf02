#include <fmt/format.h>

#include <algorithm>

#include "passes/ptx/change.h"
#include "passes/ptx/opcodes.h"
#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

constexpr std::size_t most_of_each = 12;

// False unless exactly one result of the load is used.
bool load_directly(const Function& function, std::size_t load, std::size_t source, Change& change) {
  std::vector<const Name*> used;
  for (const Mention& mention : function.mentions(load)) {
    const Name& name = function.names()[mention.name];
    if (mention.role == Mention::Role::result && !name.readers.empty()) used.push_back(&name);
  }
  const Operand& address = *global_access(function[source])->address;
  const auto base = function.name_in(source, address);
  if (used.size() != 1 || !base) return false;
  const char* const space = function[source].has("global") ? ".global" : "";
  change.rewrite(load, fmt::format("ld{}.b{} {}, {};", space, used[0]->bits, used[0]->text, address.text), {*base});
  return true;
}

// The value is another element of the same input, which often shows the fault as well. The copies, barriers and
// addresses that staged it can then go.
class LoadPtxFromGlobal final : public FunctionPass {
 public:
  std::string_view name() const override { return "load-ptx-from-global"; }
  std::string_view summary() const override {
    return "Reads from global memory what a PTX function passed through shared or local memory";
  }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    std::vector<std::size_t> loads;
    std::vector<std::size_t> sources;
    std::vector<std::size_t> stores;
    for (const std::size_t index : function.instructions()) {
      const Statement& statement = function[index];
      if (const auto access = global_access(statement)) {
        (access->writes ? stores : sources).push_back(index);
      } else if (is(statement, {"ld", "ldmatrix"}) && reads_scratch_memory(statement)) {
        loads.push_back(index);
      }
    }
    for (const std::size_t load : spread_over(loads, most_of_each)) {
      std::vector<std::size_t> earlier(sources.begin(), std::ranges::lower_bound(sources, load));
      for (const std::size_t source : spread_over(earlier, most_of_each)) {
        Change change(function);
        if (!load_directly(function, load, source, change)) continue;
        out.push_back(stores.size() == 1 ? change.sliced_for(stores[0]) : change.swept());
      }
    }
  }
};

}  // namespace

const Pass& load_ptx_from_global() {
  static const LoadPtxFromGlobal pass;
  return pass;
}

}  // namespace cushrink

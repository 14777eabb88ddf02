#include <fmt/format.h>

#include <algorithm>

#include "passes/ptx/change.h"
#include "passes/ptx/opcodes.h"
#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

constexpr std::size_t most_steps = 50;

std::optional<std::size_t> thread_index(const Function& function) {
  for (const std::size_t index : function.instructions()) {
    const Statement& move = function[index];
    if (!is(move, {"mov"}) || move.operands.size() != 2 || move.operands[1].name != "%tid.x") continue;
    const auto name = function.name_in(index, move.operands[0]);
    if (name && function.names()[*name].writers.size() == 1) return name;
  }
  return std::nullopt;
}

// The nearest 64-bit register that the address comes from, and that was loaded or converted to a state space.
std::optional<std::size_t> buffer_of(const Function& function, std::size_t address) {
  std::vector<std::size_t> found{address};
  for (std::size_t next = 0; next < std::min(found.size(), most_steps); ++next) {
    const Name& name = function.names()[found[next]];
    if (name.bits != 64 || name.writers.empty()) continue;
    if (is(function[name.writers[0]], {"ld", "cvta"})) return found[next];
    for (const Mention& mention : function.mentions(name.writers[0])) {
      if (mention.role == Mention::Role::source) found.push_back(mention.name);
    }
  }
  return std::nullopt;
}

bool is_indexed_by(const Function& function, const Name& address, std::size_t thread) {
  const std::vector<Mention>& mentions = function.mentions(address.writers[0]);
  return std::ranges::find(mentions, thread, &Mention::name) != mentions.end();
}

class SimplifyPtxAddresses final : public FunctionPass {
 public:
  std::string_view name() const override { return "simplify-ptx-addresses"; }
  std::string_view summary() const override { return "Addresses a PTX buffer by the thread's index, or at its start"; }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    const std::optional<std::size_t> thread = thread_index(function);
    for (const std::size_t index : function.instructions()) {
      const auto access = global_access(function[index]);
      const auto address = access ? function.name_in(index, *access->address) : std::nullopt;
      const auto buffer = address ? buffer_of(function, *address) : std::nullopt;
      if (!buffer || buffer == address) continue;
      const std::string_view start = function.names()[*buffer].text;
      Change at_start(function);
      at_start.replace(index, access->address->text, address_text(start, 0), {*buffer});
      out.push_back(at_start.edit());

      const Name& old = function.names()[*address];
      if (!thread || old.writers.size() != 1 || function.names()[*thread].writers[0] > old.writers[0]) continue;
      if (function.names()[*buffer].writers[0] > old.writers[0] || is_indexed_by(function, old, *thread)) continue;
      // Another stride reads other data, which may show the fault where the first does not.
      for (const unsigned stride : {access->bytes, 4 * access->bytes}) {
        Change by_thread(function);
        by_thread.rewrite(
            old.writers[0],
            fmt::format("mad.wide.u32 {}, {}, {}, {};", old.text, function.names()[*thread].text, stride, start),
            {*thread, *buffer});
        out.push_back(by_thread.edit());
        if (access->writes) break;
      }
    }
  }
};

}  // namespace

const Pass& simplify_ptx_addresses() {
  static const SimplifyPtxAddresses pass;
  return pass;
}

}  // namespace cushrink

#include "emulator/checker/roles.h"

#include <set>
#include <utility>

#include "emulator/instructions/transfer.h"

namespace cushrink::emulator {
namespace {

constexpr unsigned deepest_followed_call = 4;

// Where one value goes within one function.
class ValueFlow {
 public:
  ValueFlow(const Module::Code& code, const Body& body, unsigned depth = 0)
      : code_(code), body_(body), depth_(depth), holds_(body.row_bits.size()) {
    for (const auto& [row, preset] : body.presets) presets_[row] = preset;
  }

  // The value is the result of this instruction, which may be a call.
  void follow_result(std::uint32_t index) {
    source_ = index;
    follow();
    role.awaited = std::ranges::any_of(branches_, [&](std::uint32_t branch) { return decides(branch, index); });
  }

  Role role;
  bool is_returned = false;

 private:
  using Slot = std::pair<Row, std::int64_t>;  // A base register and an offset.

  void follow() {
    for (grew_ = true; std::exchange(grew_, false);) {
      for (std::uint32_t index = 0; index < body_.instructions.size(); ++index) step(index);
    }
  }

  void step(std::uint32_t index) {
    const Instruction& instruction = body_.instructions[index];
    if (instruction.flow == Flow::call) return step_call(index);
    const bool accesses = instruction.run == load || instruction.run == store || instruction.run == atomic;
    bool holds = index == source_ || holds_[instruction.guard];
    for (unsigned i = accesses ? 1 : 0; i < instruction.source_count; ++i) holds |= holds_[instruction.sources[i]];
    if (instruction.run == store) return step_store(instruction, holds);
    if (instruction.run == load) holds |= loads_it(instruction);
    if (!holds) return;
    role.guess |= instruction.update == Update::compare && holds_[instruction.sources[1]];
    if (instruction.flow == Flow::branch || instruction.flow == Flow::exit) {
      role.tested = true;
      branches_.insert(index);
    }
    for (unsigned i = 0; i < instruction.destination_count; ++i) {
      const Row row = instruction.destinations[i];
      if (row != no_row && !holds_[row]) holds_[row] = grew_ = true;
    }
  }

  Preset base_of(const Instruction& instruction) const {
    const auto found = presets_.find(instruction.sources[0]);
    return found == presets_.end() ? Preset{} : found->second;
  }

  void step_store(const Instruction& instruction, bool holds) {
    if (!holds) return;
    const Preset base = base_of(instruction);
    if (base.kind == Preset::Kind::outgoing) {
      outgoing_.insert(base.value);
    } else if (base.kind == Preset::Kind::result) {
      is_returned = true;
    } else if (instruction.space == Space::local || instruction.space == Space::generic) {
      grew_ |= slots_.emplace(instruction.sources[0], instruction.offset).second;
    }
  }

  bool loads_it(const Instruction& instruction) const {
    const Preset base = base_of(instruction);
    if (base.kind == Preset::Kind::outgoing) return call_returned_it_;
    if (base.kind == Preset::Kind::parameter) return parameters_.contains(base.index);
    return slots_.contains({instruction.sources[0], instruction.offset});
  }

  void step_call(std::uint32_t index) {
    const Instruction& instruction = body_.instructions[index];
    const Call& call = body_.calls[instruction.target];
    std::set<std::uint32_t> arguments;
    for (std::uint32_t i = 0; i < call.arguments.size(); ++i) {
      if (outgoing_.contains(call.arguments[i].offset)) arguments.insert(i);
    }
    outgoing_.clear();
    call_returned_it_ = index == source_ || !arguments.empty();
    if (instruction.source_count != 0) {
      role.called |= holds_[instruction.sources[0]];
    } else if (!arguments.empty() && depth_ < deepest_followed_call && followed_.emplace(index, arguments).second) {
      const Function& callee = code_.functions[call.callee];
      if (callee.text.empty()) return;
      ValueFlow inner(code_, body_of(code_, callee), depth_ + 1);
      inner.parameters_ = std::move(arguments);
      inner.follow();
      role.guess |= inner.role.guess;
    }
  }

  // Whether one way from the branch leads to `target` before the ways meet again.
  bool decides(std::uint32_t branch, std::uint32_t target) const {
    const std::vector<Instruction>& instructions = body_.instructions;
    std::vector<bool> visited(instructions.size());
    for (std::vector<std::uint32_t> open{branch}; !open.empty();) {
      const std::uint32_t at = open.back();
      open.pop_back();
      if (at >= instructions.size() || at == instructions[branch].join || visited[at]) continue;
      if (at == target) return true;
      visited[at] = true;
      const Instruction& instruction = instructions[at];
      if (instruction.flow == Flow::branch) open.push_back(instruction.target);
      const bool leaves = instruction.flow == Flow::branch || instruction.flow == Flow::exit;
      if (!leaves || instruction.guard != no_row) open.push_back(at + 1);
    }
    return false;
  }

  const Module::Code& code_;
  const Body& body_;
  unsigned depth_;
  std::map<Row, Preset> presets_;
  std::optional<std::uint32_t> source_;

  // The places that hold the value, or something made of it.
  std::vector<bool> holds_;
  std::set<Slot> slots_;
  std::set<std::uint32_t> parameters_;
  std::set<Word> outgoing_;  // Until the next call.
  bool call_returned_it_ = false;

  std::set<std::uint32_t> branches_;
  std::set<std::pair<std::uint32_t, std::set<std::uint32_t>>> followed_;
  bool grew_ = false;
};

}  // namespace

Role Roles::of(const Sites& sites, SiteId site) {
  if (const auto found = known_.find(site); found != known_.end()) return found->second;
  const Sites::Entry& entry = sites.entry_of(site);
  ValueFlow flow(*entry.code, *entry.body);
  flow.follow_result(site - entry.first);
  Role role = flow.role;
  if ((flow.is_returned || role.tested) && entry.call != no_site) {
    const Role outer = of(sites, entry.call);
    role = {role.tested || outer.tested, role.awaited || outer.awaited, role.guess || outer.guess,
            role.called || outer.called};
  }
  return known_[site] = role;
}

}  // namespace cushrink::emulator

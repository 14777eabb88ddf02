#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "oracle/fault/changes.h"
#include "oracle/fault/repairs.h"

namespace cushrink {
namespace {

using Detail = emulator::Finding::Detail;
using Relation = emulator::Finding::Relation;
// In the order of the text, as the nodes are.
using NodeSet = std::set<const Node*>;

// The variable that an lvalue lies in or is reached through.
const Node* base_of(const Node* place) {
  while (place && !place->is(Kind::reference) && !place->children.empty()) place = place->children.front();
  return place ? place->target : nullptr;
}

bool is_write(const Node& node) {
  return !node.flags.is_overloaded && !node.children.empty() &&
         (node.is(Kind::assignment) || (node.is(Kind::unary) && (node.name == "++" || node.name == "--")));
}

// The statements `place = value;` and the like that write on one side of a race.
NodeSet racing_writes(const Syntax& syntax, const std::vector<Finding>& races) {
  NodeSet writes;
  const auto add = [&](const Access& access) {
    for (const Node* node : access.writes ? nodes_at(syntax, access) : Nodes()) {
      if (!is_write(*node) || !node->parent->is(Kind::expression_statement)) continue;
      const Node* base = base_of(node->children.front());
      const bool is_private = base && base->type.is_arithmetic() && !base->flags.is_static && !base->type.is_reference;
      if (base && !is_private) writes.insert(node);
    }
  };
  for (const Finding& race : races) {
    add(race.access);
    if (race.other) add(*race.other);
  }
  return writes;
}

// Threads that read and write in one statement need a barrier in the middle of it too.
Repair split_by(const NodeSet& writes, const std::string& call) {
  const std::string barrier = call + ";";
  Edit edit;
  for (const Node* write : writes) {
    const Node* value = write->child(Role::right);
    if (!value) continue;
    const Range statement = write->parent->range;
    edit += Edit::insert(statement.begin, Snippet("{ const auto loaded = ") + value->range + "; ") +
            Edit::insert(statement.begin, barrier + " ") + Edit::replace(value->range, "loaded") +
            Edit::insert(statement.end, " " + barrier) + Edit::insert(statement.end, " }");
  }
  return {"Separate the loads from the stores with " + call, edit, barrier};
}

// CUDA has the atomics for one 64-bit integer type only, and for nothing volatile.
std::string call_on(const std::string& function, const Node& place, bool keeps_sign) {
  if (place.type.is_integer() && place.type.size == 8 && !keeps_sign) return function + "((unsigned long long *)&";
  return place.type.is_volatile ? function + "((" + place.type.spelling + " *)&" : function + "(&";
}

// The place and the value stay where they are, so that the edit can be undone.
Edit as_call(const std::string& head, const Node& write, const Node* value, bool negated) {
  const Node& place = *write.children.front();
  const Edit edit = Edit::replace({write.range.begin, place.range.begin}, head);
  if (!value) return edit + Edit::replace({place.range.end, write.range.end}, negated ? ", -1)" : ", 1)");
  return edit + Edit::replace({place.range.end, value->range.begin}, negated ? ", -(" : ", ") +
         Edit::replace({value->range.end, write.range.end}, negated ? "))" : ")");
}

Edit make_atomic(const Syntax& syntax, const Node& write) {
  static const std::map<std::string, std::string> atomics = {{"+=", "Add"}, {"-=", "Add"},  {"++", "Add"},
                                                             {"--", "Add"}, {"|=", "Or"},   {"&=", "And"},
                                                             {"^=", "Xor"}, {"min", "Min"}, {"max", "Max"}};
  const Node& place = *write.children.front();
  const Node* operation = write.name == "=" ? write.child(Role::right) : &write;
  Nodes operands = operation->is(Kind::call) ? operation->all(Role::argument) : operation->children;
  const auto own =
      std::ranges::find(operands, syntax.text(place.range), [&](auto* one) { return syntax.text(one->range); });
  const auto atomic = atomics.find(operation->is(Kind::binary) ? operation->name + "=" : operation->name);
  if (atomic == atomics.end() || own == operands.end()) return {};
  const bool negated = operation->name.starts_with('-');
  if (negated && own != operands.begin()) return {};
  operands.erase(own);
  return as_call(call_on("atomic" + atomic->second, place, operation->is(Kind::call)), write,
                 operands.empty() ? nullptr : operands.front(), negated);
}

// A flag that one thread sets while another waits for it in a loop's condition.
Edit make_flag_atomic(const Syntax& syntax, const std::vector<Finding>& races) {
  for (const Finding& race : races) {
    if (!race.other || race.access.writes == race.other->writes) continue;
    const NodeSet writes = racing_writes(syntax, {race});
    const Node* write = writes.size() == 1 && (*writes.begin())->name == "=" ? *writes.begin() : nullptr;
    for (const Node* loop : write ? nodes_at(syntax, race.access.writes ? *race.other : race.access) : Nodes()) {
      if (!loop->is({Kind::while_loop, Kind::do_loop})) continue;
      for (const Node& read : loop->child(Role::condition)->subtree()) {
        if (read.usage != Usage::read || !read.flags.is_lvalue || !read.type.is_integer()) continue;
        return as_call(call_on("__threadfence(), atomicExch", *write->children.front(), false), *write,
                       write->child(Role::right), false) +
               Edit::insert(read.range.begin, call_on("atomicAdd", read, false)) +
               Edit::insert(read.range.end, ", 0)") + Edit::insert(loop->range.end, " __threadfence();");
      }
    }
  }
  return {};
}

// Every use of each word, replaced by what `respell` makes of it, unless that is empty.
template <typename Respell>
Edit respelling(const Syntax& syntax, const Respell& respell) {
  Edit edit;
  for (const Token& token : changes::code_tokens(syntax.source())) {
    if (const std::string word = respell(token.text); !word.empty()) edit += Edit::replace(token.range, word);
  }
  return edit;
}

std::string with_wider_scope(std::string_view word) {
  if (word == "thread_scope_block") return "thread_scope_device";
  const bool is_narrow = (word.starts_with("atomic") || word.starts_with("__threadfence")) && word.ends_with("_block");
  return is_narrow ? std::string(word.substr(0, word.rfind('_'))) : "";
}

// One after the store and one before the load, where one alone is not enough.
std::vector<Repair> fences(const Syntax& syntax, const std::vector<Finding>& races) {
  std::vector<Repair> repairs = at_each_place(syntax, races, "Add __threadfence()", "__threadfence();");
  const std::size_t singles = std::min<std::size_t>(repairs.size(), 6);
  for (std::size_t i = 0; i < singles; i++) {
    for (std::size_t j = 0; j < i; j++)
      repairs.push_back({repairs[i].summary, repairs[i].edit + repairs[j].edit, repairs[i].core});
  }
  return repairs;
}

std::vector<Repair> waits(const Syntax& syntax, const std::vector<Finding>& races, const char* summary,
                          const char* ptx) {
  return at_each_place(syntax, races, summary, fmt::format(R"(asm volatile("{}" ::: "memory");)", ptx));
}

std::vector<Repair> barriers(const Syntax& syntax, const std::vector<Finding>& races, const std::string& call) {
  std::vector<Repair> repairs = at_each_place(syntax, races, "Add " + call, call + ";");
  const auto has_read = [](const Finding& race) { return race.other && race.access.writes != race.other->writes; };
  if (std::ranges::any_of(races, has_read)) repairs.push_back(split_by(racing_writes(syntax, races), call));
  return repairs;
}

std::vector<Repair> by_detail(const Syntax& syntax, const std::vector<Finding>& races) {
  switch (races.front().detail) {
    case Detail::non_coherent_load:
      return {{"Load it with __ldcg",
               respelling(syntax, [](std::string_view word) { return word == "__ldg" ? "__ldcg" : ""; })}};
    case Detail::narrow_scope:
      return {{"Widen the scope to the device", respelling(syntax, with_wider_scope)}};
    case Detail::missing_fence:
      return fences(syntax, races);
    case Detail::missing_copy_wait:
      return waits(syntax, races, "Wait for the asynchronous copies", "cp.async.wait_all;");
    case Detail::missing_bulk_wait:
      return waits(syntax, races, "Wait for the bulk copies",
                   "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
    case Detail::missing_wgmma_wait:
      return waits(syntax, races, "Wait for the matrix products", "wgmma.wait_group.sync.aligned 0;");
    case Detail::missing_proxy_fence:
      return waits(syntax, races, "Add fence.proxy.async", "fence.proxy.async;");
    default:
      return {};
  }
}

}  // namespace

Repair make_volatile(const Syntax& syntax, const std::vector<Finding>& races) {
  NodeSet declarations;
  for (const Node* write : racing_writes(syntax, races)) {
    const Node* base = base_of(write->children.front());
    if (!base->type.is_volatile) declarations.insert(base->is(Kind::parameter) ? base : base->parent);
  }
  Edit edit;
  for (const Node* declaration : declarations) {
    if (!declaration->type_range.empty()) edit += Edit::insert(declaration->type_range.begin, "volatile ");
  }
  return {"Make it volatile", edit};
}

std::vector<Repair> race_repairs(const Syntax& syntax, const Finding& race, const std::vector<Finding>& findings) {
  std::vector<Finding> races{race};
  std::ranges::copy_if(findings, std::back_inserter(races), [&](const Finding& other) {
    return is_race(other.kind) && !other.is_harmless() &&
           (other.kernel == race.kernel || other.kind == emulator::Finding::Kind::stream_race);
  });
  if (race.kind == emulator::Finding::Kind::stream_race)
    return at_each_place(syntax, races, "Wait for the earlier work", "cudaDeviceSynchronize();");
  std::vector<Repair> repairs = by_detail(syntax, races);
  const auto add = [&](const std::vector<Repair>& more) { repairs.insert(repairs.end(), more.begin(), more.end()); };
  if (race.relation == Relation::lanes) add(barriers(syntax, races, "__syncwarp()"));
  if (race.relation <= Relation::warps) add(barriers(syntax, races, "__syncthreads()"));
  Edit atomics;
  for (const Node* write : racing_writes(syntax, races)) atomics += make_atomic(syntax, *write);
  repairs.push_back({"Update it with an atomic", atomics});
  repairs.push_back({"Pass the flag with atomics and fences", make_flag_atomic(syntax, races)});
  return repairs;
}

}  // namespace cushrink

// Where a barrier, a wait or a fence could stand between the two sides of a race.

#include <algorithm>
#include <map>

#include "oracle/fault/repairs.h"
#include "support/order.h"

namespace cushrink {
namespace {

// Each costs a build and a run.
constexpr std::size_t most_places = 24;

// Before or after a statement, or both.
struct Place {
  const Node* statement = nullptr;
  bool before = false;
  bool after = false;
  std::pair<int, int> cost;  // The conditions and the loops around it, those around its callers included.
};

bool stands_in_a_list(const Node& node) { return node.parent && node.parent->is(Kind::block); }
bool is_bare_loop_body(const Node& node) {
  return node.role == Role::body && node.parent->is_loop() && !node.is(Kind::block);
}

// The statements around the offset that another can be put beside, the outermost first.
Nodes statements_around(const Syntax& syntax, std::uint32_t offset) {
  Nodes around;
  for (const Node* node = &syntax.root(); node;) {
    if (stands_in_a_list(*node) || is_bare_loop_body(*node)) around.push_back(node);
    const auto inner = std::ranges::find_if(
        node->children, [&](const Node* child) { return child->range.contains({offset, offset + 1}); });
    node = inner == node->children.end() ? nullptr : *inner;
  }
  return around;
}

// Fewer threads may get to a place under a condition, and a place in a loop costs more.
std::pair<int, int> cost_of(const Node& statement, std::pair<int, int> cost) {
  for (const Node* node = statement.parent; node && !node->is(Kind::function); node = node->parent) {
    cost.first += node->is({Kind::if_statement, Kind::switch_statement});
    cost.second += node->is_loop();
  }
  return cost;
}

// An early return is a condition too.
bool follows_return(const Node& statement, bool after) {
  const Node* function = statement.parent;
  while (function && !function->is(Kind::function)) function = function->parent;
  if (!function) return false;
  const std::uint32_t place = after ? statement.range.end : statement.range.begin;
  return std::ranges::any_of(function->subtree(), [&](const Node& node) {
    return node.is(Kind::return_statement) && node.range.end <= place;
  });
}

// The same for the place after one statement and the place before the next.
std::pair<const Node*, std::ptrdiff_t> gap_of(const Place& place) {
  if (place.before == place.after) return {place.statement, -1};
  const Nodes& siblings = place.statement->parent->children;
  return {place.statement->parent, std::ranges::find(siblings, place.statement) - siblings.begin() + place.after};
}

std::vector<Place> places_between(const Syntax& syntax, const std::vector<Finding>& races) {
  std::vector<Place> places;
  std::set<std::pair<const Node*, std::ptrdiff_t>> gaps;
  const auto add = [&](const Access& access, bool before, bool after) {
    std::vector<std::uint32_t> frames(access.callers.rbegin(), access.callers.rend());
    frames.push_back(access.offset);
    std::pair of_call(before && after ? 100 : 0, 0);  // Two statements are the last resort.
    for (const std::uint32_t offset : frames) {
      const std::pair outside = of_call;
      for (const Node* statement : statements_around(syntax, offset)) {
        of_call = cost_of(*statement, outside);
        Place place{statement, before, after, of_call};
        place.cost.first += follows_return(*statement, after);
        const bool is_dead = after && statement->is(Kind::return_statement);
        if (!is_dead && gaps.insert(gap_of(place)).second) places.push_back(place);
      }
    }
  };
  for (const Finding& race : races) {
    const Access& earlier = race.other ? *race.other : race.access;
    add(earlier, false, true);
    add(race.access, true, false);
    // The way back round a loop.
    add(race.access, false, true);
    add(earlier, true, false);
  }
  add(races.front().access, true, true);
  if (races.front().other) add(*races.front().other, true, true);
  const bool on_host = races.front().kind == emulator::Finding::Kind::stream_race;
  std::erase_if(places, [&](const Place& place) { return place.statement->flags.on_device == on_host; });
  sort_by(places, &Place::cost);
  places.resize(std::min(places.size(), most_places));
  return places;
}

Edit insertion(const Source& source, const Place& place, const std::string& statement) {
  Range range = place.statement->range;
  range.begin = source.text().find_first_not_of(" \t\n", range.begin);
  const std::string_view line = source.text(source.line_range(source.line_at(range.begin)));
  const std::string new_line = "\n" + std::string(line.substr(0, line.find_first_not_of(" \t")));
  const bool needs_braces = is_bare_loop_body(*place.statement);
  // A comment at the end of the line stays with its statement.
  const Range rest{range.end, source.line_range(source.line_at(range.end)).end};
  const std::size_t next = source.text(rest).find_first_not_of(" \t");
  if (next != std::string_view::npos && source.text(rest).substr(next).starts_with("//")) range.end = rest.end;
  Edit edit;
  if (needs_braces) edit += Edit::insert(range.begin, "{ ");
  if (place.before) edit += Edit::insert(range.begin, statement + new_line);
  if (place.after) edit += Edit::insert(range.end, new_line + statement);
  if (needs_braces) edit += Edit::insert(range.end, new_line + "}");
  return edit;
}

}  // namespace

std::vector<Repair> at_each_place(const Syntax& syntax, const std::vector<Finding>& races, const std::string& summary,
                                  const std::string& statement) {
  std::vector<Repair> repairs;
  for (const Place& place : places_between(syntax, races))
    repairs.push_back({summary, insertion(syntax.source(), place, statement), statement});
  return repairs;
}

}  // namespace cushrink

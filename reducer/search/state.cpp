#include "reducer/search/state.h"

#include <nlohmann/json.hpp>

namespace cushrink {
namespace {

nlohmann::json stored(const Version& version) { return {{"source", version.source}, {"addresses", version.addresses}}; }

VersionPtr restored(const nlohmann::json& json) {
  return std::make_shared<const Version>(json.at("source").get<Source>(), json.at("addresses").get<Addresses>());
}

}  // namespace

SearchState::SearchState(Source start, Tally so_far)
    : best(std::make_shared<const Version>(std::move(start))), current(best), tally(std::move(so_far)) {}

void SearchState::improve(VersionPtr version) {
  earlier.push_back(best->source);
  best = std::move(version);
  // One goes when the one before it is less than four times as far from the best as the one after it.
  const auto distance = [&](std::size_t i) {
    return std::max(static_cast<double>(earlier[i].text().size()) - static_cast<double>(best->weight.bytes), 1.0);
  };
  for (std::size_t i = earlier.size() - 1; i-- > 1;) {
    if (distance(i - 1) < 4 * distance(i + 1)) earlier.erase(earlier.begin() + i);
  }
}

bool SearchState::go_back() {
  if (earlier.empty()) return false;
  best = current = std::make_shared<const Version>(earlier.back());
  earlier.pop_back();
  return true;
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally::OfPass, tries, successes, tokens_gained, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, proposed, judged, built, accepted, passes)

void to_json(nlohmann::json& json, const SearchState& state) {
  json["best"] = stored(*state.best);
  if (state.current != state.best) json["current"] = stored(*state.current);
  json["earlier"] = state.earlier;
  json["records"] = state.records;
  json["cache"] = *state.cache;
  json["tally"] = state.tally;
}

void from_json(const nlohmann::json& json, SearchState& state) {
  state.best = restored(json.at("best"));
  state.current = json.contains("current") ? restored(json.at("current")) : state.best;
  json.at("earlier").get_to(state.earlier);
  json.at("records").get_to(state.records);
  json.at("cache").get_to(*state.cache);
  json.at("tally").get_to(state.tally);
}

}  // namespace cushrink

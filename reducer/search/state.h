#pragma once

#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "reducer/search/edit_records.h"
#include "reducer/search/verdict_cache.h"
#include "reducer/search/version.h"

namespace cushrink {

// What the searches of a job have done.
struct Tally {
  struct OfPass {
    std::size_t tries = 0;
    std::size_t successes = 0;
    double tokens_gained = 0;
    double seconds = 0;
  };

  std::size_t proposed = 0;
  std::size_t judged = 0;  // The others were in the cache, or no smaller.
  std::size_t built = 0;
  std::size_t accepted = 0;
  std::map<std::string, OfPass> passes;
};

// All that a search needs to go on, with one subject.
struct SearchState {
  SearchState() : SearchState(Source()) {}
  explicit SearchState(Source start, Tally so_far = {});

  // Makes this guarded version the best.
  void improve(VersionPtr version);
  // Makes the last of the earlier programs the best again. False if there is none.
  bool go_back();

  VersionPtr best;
  VersionPtr current;           // The slow guards may not have seen it.
  std::vector<Source> earlier;  // Some former bests, the start first. They thin out with their age.
  EditRecords records;
  std::shared_ptr<VerdictCache> cache = std::make_shared<VerdictCache>();  // Copies share it.
  Tally tally;
};

void to_json(nlohmann::json& json, const SearchState& state);
void from_json(const nlohmann::json& json, SearchState& state);

}  // namespace cushrink

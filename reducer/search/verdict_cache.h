#pragma once

#include <cstdint>
#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <unordered_set>

#include "oracle/interface/subject.h"
#include "reducer/search/version.h"

namespace cushrink {

// Keeps a candidate from being judged twice. A rejection holds for every text with the same tokens and comments. An
// acceptance holds only for the same bytes, since a script may look at white space. Whether a fault is the user's
// depends on its line, so those verdicts hold only for text from the same original lines. Thread-safe.
class VerdictCache {
 public:
  enum class Known { nothing, being_judged, rejected, accepted };

  // After `nothing`, the caller judges the candidate, and must then call one of the three below.
  Known claim(const Version& candidate);
  void accept(const Version& candidate);
  void reject(const Version& candidate, Verdict::Kind verdict);  // Also overrules an acceptance.
  void abandon(const Version& candidate);

  friend void to_json(nlohmann::json& json, const VerdictCache& cache);
  friend void from_json(const nlohmann::json& json, VerdictCache& cache);

 private:
  // Forgets its older half when it is full. Those candidates are larger than any still to come.
  struct Hashes {
    bool contains(std::uint64_t hash) const { return newer.contains(hash) || older.contains(hash); }
    void insert(std::uint64_t hash);

    std::unordered_set<std::uint64_t> newer;
    std::unordered_set<std::uint64_t> older;
  };

  mutable std::mutex mutex_;
  Hashes rejected_;
  Hashes accepted_;
  std::unordered_set<std::uint64_t> being_judged_;
};

}  // namespace cushrink

#pragma once

#include <cstdint>
#include <limits>
#include <nlohmann/json_fwd.hpp>
#include <unordered_map>

#include "reducer/search/version.h"

namespace cushrink {

// What became of the edits that were tried. Passes propose them anew for each version, so this is the search's
// position: it keeps a chunk that was split from being tried whole again, and a failed edit behind the fresh ones.
class EditRecords {
 public:
  struct Record {
    Address place = 0;
    std::uint32_t largest_chunk = std::numeric_limits<std::uint32_t>::max();  // In which it may still be tried.
    std::uint32_t failures = 0;                                               // Alone.
    std::uint64_t failed_on = 0;  // The version of the last one, and its tokens.
    std::uint64_t tokens = 0;
    bool suspect = false;  // It was among steps that a guard objected to.
  };

  Record get(const EditKey& key) const;
  Record& operator[](const EditKey& key);
  void add_failure(const EditKey& key, const Version& version);
  // Takes the records that we lack.
  void absorb(const EditRecords& other);
  // Forgets the edits whose place neither version has.
  void prune(const Version& one, const Version& other);

  friend void to_json(nlohmann::json& json, const EditRecords& records);
  friend void from_json(const nlohmann::json& json, EditRecords& records);

 private:
  std::unordered_map<std::uint64_t, Record> records_;
};

}  // namespace cushrink

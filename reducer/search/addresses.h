#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <vector>

#include "source/splice.h"

namespace cushrink {

using Address = std::uint64_t;

// Gives each byte of a text an address that it keeps through all edits. That is how an edit made for one version of
// the program is found again in any other, whichever came first.
class Addresses {
 public:
  Addresses() = default;
  // `seed` is a hash of the text. New bytes take their addresses from it.
  Addresses(std::uint32_t size, std::uint64_t seed);
  // Where a splice repeats some text, the longest piece keeps the addresses.
  Addresses after(const Splice& splice, std::uint64_t seed) const;

  // The offset must lie in the text.
  Address at(std::uint32_t offset) const;
  std::optional<std::uint32_t> find(Address address) const;

  friend void to_json(nlohmann::json& json, const Addresses& addresses);
  friend void from_json(const nlohmann::json& json, Addresses& addresses);

 private:
  struct Run {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    Address address = 0;
  };

  explicit Addresses(std::vector<Run> runs);
  std::vector<Run>::const_iterator run_at(std::uint32_t offset) const;

  std::vector<Run> by_offset_;
  std::vector<Run> by_address_;
};

}  // namespace cushrink

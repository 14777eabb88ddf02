#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "reducer/search/addresses.h"
#include "reducer/search/weight.h"
#include "source/source.h"
#include "source/tokens.h"

namespace cushrink {

// One program that the search has made.
struct Version {
  explicit Version(Source start);
  Version(Source text, Addresses known);
  Version(const Version& base, const Splice& splice);

  Source source;
  std::uint64_t id;  // A hash of the bytes.
  std::vector<Token> tokens;
  Weight weight;
  Addresses addresses;
};

using VersionPtr = std::shared_ptr<const Version>;

// The replacement that covers most text. It stands for the edit's place.
const Replacement& main_replacement(const Edit& edit);

// The edit of `from` as an edit of `to`, less its replacements in text that is gone. Nothing if its main replacement
// is among those, or if another edit has cut across it.
std::optional<Edit> rebase(const Edit& edit, const Version& from, const Version& to);

// Names an edit in every version that has its place.
struct EditKey {
  std::uint64_t hash = 0;
  Address place = 0;
};

// The version must not be empty.
EditKey key_of(const Edit& edit, const Version& version);

}  // namespace cushrink

#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "reducer/search/version.h"

namespace cushrink {

// An edit that a pass proposed for some version.
struct Proposal {
  VersionPtr version;
  Edit edit;
  EditKey key;
  double worth = 0;  // About the tokens that it removes. Not above 0 for a growing step.
};

using ProposalPtr = std::shared_ptr<const Proposal>;
using ProposalList = std::vector<ProposalPtr>;

// ProposalList of one pass that are tried at once.
struct Chunk {
  std::size_t pass = 0;  // Its index in the search.
  ProposalList proposals;
  double discount = 1;  // Below 1 if a better edit may take their place, or if they have failed before.
  bool retry = false;   // One proposal, which failed alone on another version.

  double worth() const {
    double sum = 0;
    for (const ProposalPtr& proposal : proposals) sum += proposal->worth;
    return sum;
  }
};

using Chunks = std::vector<Chunk>;

inline double worth_of(const Chunks& chunks) {
  double sum = 0;
  for (const Chunk& chunk : chunks) sum += chunk.worth();
  return sum;
}

// What fails is split four ways. That takes as many tests as halving, and half as many rounds.
inline std::size_t size_after_failure(std::size_t size) { return (size + 3) / 4; }

// Consecutive pieces of at most `size` items.
template <typename Item>
std::vector<std::vector<Item>> pieces_of(const std::vector<Item>& items, std::size_t size) {
  std::vector<std::vector<Item>> pieces;
  for (std::size_t at = 0; at < items.size(); at += size) {
    pieces.emplace_back(items.begin() + at, items.begin() + std::min(at + size, items.size()));
  }
  return pieces;
}

}  // namespace cushrink

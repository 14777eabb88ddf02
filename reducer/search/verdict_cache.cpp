#include "reducer/search/verdict_cache.h"

#include <nlohmann/json.hpp>
#include <utility>

namespace cushrink {
namespace {

std::uint64_t rejection_hash(const Version& version) {
  std::uint64_t hash = token_hash(version.tokens);
  for (const Token& token : version.tokens) {
    if (token.kind == Token::Kind::comment) hash = stable_hash(token.text, hash);
  }
  return hash;
}

std::uint64_t origins_hash(const Version& version) {
  std::uint64_t hash = 0;
  for (const Origin& origin : version.source.origins({0, static_cast<std::uint32_t>(version.weight.bytes)})) {
    hash = stable_hash(origin.file, hash + origin.line);
  }
  return hash;
}

}  // namespace

void VerdictCache::Hashes::insert(std::uint64_t hash) {
  constexpr std::size_t half = 50'000;
  if (newer.size() >= half) older = std::exchange(newer, {});
  newer.insert(hash);
}

VerdictCache::Known VerdictCache::claim(const Version& candidate) {
  const std::uint64_t hash = rejection_hash(candidate);
  const std::uint64_t origins = origins_hash(candidate);
  const std::lock_guard lock(mutex_);
  if (rejected_.contains(hash) || rejected_.contains(hash ^ origins)) return Known::rejected;
  if (accepted_.contains(candidate.id ^ origins)) return Known::accepted;
  return being_judged_.insert(hash).second ? Known::nothing : Known::being_judged;
}

void VerdictCache::accept(const Version& candidate) {
  const std::uint64_t hash = rejection_hash(candidate);
  const std::uint64_t origins = origins_hash(candidate);
  const std::lock_guard lock(mutex_);
  being_judged_.erase(hash);
  accepted_.insert(candidate.id ^ origins);
}

void VerdictCache::reject(const Version& candidate, Verdict::Kind verdict) {
  const std::uint64_t hash = rejection_hash(candidate);
  const std::uint64_t origins = verdict == Verdict::Kind::other_fault ? origins_hash(candidate) : 0;
  const std::lock_guard lock(mutex_);
  being_judged_.erase(hash);
  rejected_.insert(hash ^ origins);
}

void VerdictCache::abandon(const Version& candidate) {
  const std::uint64_t hash = rejection_hash(candidate);
  const std::lock_guard lock(mutex_);
  being_judged_.erase(hash);
}

void to_json(nlohmann::json& json, const VerdictCache& cache) {
  const std::lock_guard lock(cache.mutex_);
  json["rejected"] = nlohmann::json::array({cache.rejected_.newer, cache.rejected_.older});
  json["accepted"] = nlohmann::json::array({cache.accepted_.newer, cache.accepted_.older});
}

void from_json(const nlohmann::json& json, VerdictCache& cache) {
  const std::lock_guard lock(cache.mutex_);
  for (const auto& [name, hashes] : {std::pair{"rejected", &cache.rejected_}, {"accepted", &cache.accepted_}}) {
    json.at(name).at(0).get_to(hashes->newer);
    json.at(name).at(1).get_to(hashes->older);
  }
}

}  // namespace cushrink

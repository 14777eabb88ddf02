#include "oracle/launch/worker/header_cache.h"

#include <algorithm>

#include "source/tokens.h"

namespace cushrink::launch {
namespace {

constexpr std::size_t most_entries = 8;
// Precompiling costs as much as two or three compilations.
constexpr int uses_before_precompiling = 3;

std::optional<std::uint64_t> key_of(const CompileRequest& request) {
  const std::vector<Token> tokens = tokenize(request.text);
  const auto is_code = [](const Token& token) { return !token.in_directive && token.kind != Token::Kind::comment; };
  const std::span directives(tokens.begin(), std::ranges::find_if(tokens, is_code));
  if (std::ranges::count(directives, "include", &Token::text) == 0) return std::nullopt;
  std::uint64_t key = token_hash(directives);
  for (const std::string& option : request.options) key = stable_hash(option, key);
  return key;
}

}  // namespace

std::vector<std::string> HeaderCache::options_for(const CompileRequest& request) {
  const std::optional<std::uint64_t> key = request.may_precompile ? key_of(request) : std::nullopt;
  if (!key) return {};
  if (const auto known = std::ranges::find(entries_, *key, &Entry::key); known != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, known);
  } else {
    entries_.emplace_front().key = *key;
    if (entries_.size() > most_entries) entries_.pop_back();
  }
  Entry& entry = entries_.front();
  if (++entry.uses < uses_before_precompiling) return {};
  if (!entry.folder) entry.folder.emplace();
  return {"--pch", "--pch-dir=" + entry.folder->path().string(), "--pch-messages=false", "--pch-verbose=false"};
}

}  // namespace cushrink::launch

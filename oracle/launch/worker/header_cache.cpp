#include "oracle/launch/worker/header_cache.h"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/launch/worker/standard_headers.h"
#include "source/tokens.h"

namespace cushrink::launch {
namespace {

constexpr std::size_t most_entries = 8;
// Precompiling costs as much as two or three compilations.
constexpr int uses_before_precompiling = 2;

// Where the leading directives that are worth precompiling end: after the last of the toolkit's headers, or else after
// the last header. The search changes those that follow more often. 0 if there is none.
std::size_t end_of_headers(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text);
  std::size_t after_any = 0;
  std::size_t after_toolkits = 0;
  int conditions = 0;
  for (std::size_t at = 0; at + 1 < tokens.size(); at++) {
    if (!tokens[at].in_directive && tokens[at].kind != Token::Kind::comment) break;
    if (!tokens[at].starts_directive()) continue;
    const std::string_view word = tokens[at + 1].text;
    conditions += word.starts_with("if") - (word == "endif");
    const std::size_t end = text.find('\n', tokens[at].range.begin);
    if (conditions > 0 || (word != "include" && word != "endif") || end == std::string_view::npos) continue;
    after_any = end + 1;
    const std::string_view line = text.substr(tokens[at].range.begin, end - tokens[at].range.begin);
    const auto is_named = [&](const auto& header) { return line.ends_with("<" + header.first + ">"); };
    if (std::ranges::none_of(standard_headers(), is_named)) after_toolkits = after_any;
  }
  return after_toolkits != 0 ? after_toolkits : after_any;
}

}  // namespace

void HeaderCache::apply_to(CompileRequest& request) {
  const std::size_t end = request.may_precompile ? end_of_headers(request.text) : 0;
  const std::string_view headers(request.text.data(), end);
  if (headers.find("include") == std::string_view::npos) return;
  std::uint64_t key = token_hash(headers);
  for (const std::string& option : request.options) key = stable_hash(option, key);
  if (const auto known = std::ranges::find(entries_, key, &Entry::key); known != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, known);
  } else {
    entries_.emplace_front().key = key;
    if (entries_.size() > most_entries) entries_.pop_back();
  }
  Entry& entry = entries_.front();
  if (++entry.uses < uses_before_precompiling) return;
  if (!entry.folder) entry.folder.emplace();
  request.options.insert(request.options.end(), {"--pch", "--pch-dir=" + entry.folder->path().string(),
                                                 "--pch-messages=false", "--pch-verbose=false"});
  request.text.insert(end, fmt::format("#pragma nv_hdrstop\n#line {}\n", std::ranges::count(headers, '\n') + 1));
}

}  // namespace cushrink::launch

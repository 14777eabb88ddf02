#include "reducer/toy.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace cushrink::testing {
namespace {

Verdict verdict_of(bool interesting) { return {interesting ? Verdict::Kind::same_fault : Verdict::Kind::no_fault}; }

}  // namespace

Verdict ToySubject::judge(const Source& candidate) {
  {
    const std::lock_guard lock(mutex_);
    ++calls;
    if (seen_[token_hash(candidate.text())]++ > 0) ++repeats;
    most_at_once = std::max(most_at_once.load(), ++at_once_);
  }
  const bool interesting = has_fault_(candidate.text());
  --at_once_;
  return verdict_of(interesting);
}

Verdict ToySubject::guard(const Source& candidate) { return verdict_of(passes_guard(candidate.text())); }

nlohmann::json ToySubject::identity() const { return {}; }

void Rewrite::propose(const Material& material, Proposals& out) const {
  for (const Token& token : material.tokens) {
    if (token.text == from_) out.push_back(Edit::replace(token.range, to_));
  }
}

std::string numbered_lines(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += "w" + std::to_string(i) + ";\n";
  return text;
}

bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

SearchOptions options_with(const std::vector<std::string>& passes, unsigned jobs) {
  SearchOptions options{.jobs = jobs, .retry_pause = Seconds(0)};
  for (const std::string& name : passes) options.passes.push_back(*std::ranges::find(all_passes(), name, &Pass::name));
  return options;
}

std::string reduced(const std::string& text, Subject& subject, const SearchOptions& options) {
  SearchState state{Source(text)};
  search(subject, state, options);
  return state.best->source.text();
}

}  // namespace cushrink::testing

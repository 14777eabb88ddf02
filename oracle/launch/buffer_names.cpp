#include "oracle/launch/buffer_names.h"

#include <algorithm>
#include <span>

#include "source/neighbours.h"
#include "source/tokens.h"

namespace cushrink::launch {
namespace {

using Tokens = std::span<const Token>;

// The items of the list that opens with the first of these tokens.
std::vector<Tokens> items_of(Tokens list) {
  std::vector<Tokens> items;
  int depth = 0;
  for (auto at = list.begin(), begin = at + 1; at != list.end(); ++at) {
    if (at->text == "(" || at->text == "[" || at->text == "{") depth++;
    if (at->text == ")" || at->text == "]" || at->text == "}") depth--;
    if (depth == 0 || (depth == 1 && at->text == ",")) {
      items.emplace_back(begin, at);
      begin = at + 1;
    }
    if (depth == 0) break;
  }
  return items;
}

// Empty unless it is written as `T *name`.
std::string_view pointer_name(Tokens parameter) {
  if (parameter.size() < 3 || std::ranges::count(parameter, "*", &Token::text) == 0) return {};
  const std::string_view name = parameter.back().text;
  const bool is_qualifier = name.starts_with("__") || name == "const" || name == "volatile";
  return parameter.back().kind == Token::Kind::identifier && !is_qualifier ? name : "";
}

}  // namespace

Source name_buffers_as_parameters(const Source& candidate, const Harness& harness) {
  const std::vector<Token> tokens = tokenize(candidate.text());
  const auto end = static_cast<std::uint32_t>(candidate.text().size());
  const Tokens device = tokens_in(tokens, {0, harness.main_begin});
  const Tokens main = tokens_in(tokens, {harness.main_begin, end});
  const Tokens launch = tokens_in(tokens, {harness.launch.begin, end});
  const auto head = std::ranges::adjacent_find(
      device, [&](const Token& name, const Token& next) { return name.text == harness.kernel && next.text == "("; });
  if (head == device.end()) return candidate;
  const std::vector<Tokens> parameters = items_of({head + 1, device.end()});
  const std::vector<Tokens> arguments = items_of({std::ranges::find(launch, ">>>", &Token::text) + 1, launch.end()});
  if (parameters.size() != arguments.size()) return candidate;

  Edit edit;
  for (std::size_t i = 0; i < arguments.size(); i++) {
    const std::string_view wanted = pointer_name(parameters[i]);
    if (arguments[i].size() != 1 || wanted.empty() || std::ranges::count(main, wanted, &Token::text) > 0) continue;
    const std::string_view name = arguments[i].front().text;
    const auto store = std::ranges::find(harness.stores, name, &Harness::Store::name);
    if (store == harness.stores.end() || store->is_variable) continue;
    if (std::ranges::count(launch, name, &Token::text) > 1) continue;
    for (std::size_t at = 1; at < main.size(); at++) {
      const bool is_member = main[at - 1].text == "." || main[at - 1].text == "->";
      if (main[at].text == name && !is_member) edit += Edit::replace(main[at].range, std::string(wanted));
    }
  }
  return candidate.apply(edit);
}

}  // namespace cushrink::launch

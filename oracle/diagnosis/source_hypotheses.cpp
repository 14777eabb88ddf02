// Hypotheses about what the source tells the compiler.

#include <algorithm>

#include "oracle/diagnosis/hypotheses.h"

namespace cushrink::cause {
namespace {

Macros macros_with_nvccs(const Settings& settings, Side side) {
  Macros macros = macros_of(settings, side);
  if (has_flag(settings, side, {"-G", "--device-debug"})) macros.emplace("__CUDACC_DEBUG__", "1");
  return macros;
}

std::optional<std::string> value_of(const Macros& macros, std::string_view name) {
  const auto found = macros.find(name);
  return found == macros.end() ? std::nullopt : std::optional(found->second);
}

// Every use of one of the words, replaced.
std::vector<Remedy::Site> replacing(const Lab& lab, std::initializer_list<std::string_view> words, const char* text) {
  std::vector<Remedy::Site> sites;
  for (const Token& token : lab.tokens) {
    if (std::ranges::find(words, token.text) == words.end()) continue;
    Range range = token.range;
    if (*text == 0 && lab.source.text()[range.end] == ' ') range.end++;
    sites.push_back({range.begin, Edit::replace(range, text)});
  }
  return sites;
}

}  // namespace

std::optional<Hypothesis> cured_by(Lab& lab, Remedy remedy, Cause cause) {
  if (remedy.sites.empty()) return {};
  Probe probe{remedy.label, lab.with_edit(remedy.edit())};
  return Hypothesis{std::move(cause), std::move(probe),
                    [&lab, remedy = std::move(remedy)](Cause& found) { locate(lab, remedy, true, found); }};
}

std::optional<Hypothesis> conditional_code(Lab& lab) {
  const Macros debug = macros_with_nvccs(lab.settings, Side::debug);
  const Macros release = macros_with_nvccs(lab.settings, Side::release);
  const auto differs = [&](std::string_view name) { return value_of(debug, name) != value_of(release, name); };
  // Each use becomes a name that has the release build's definition in both builds.
  Remedy remedy{.label = "With the release build's macros in both builds"};
  Macros copies;
  for (const Token& token : lab.tokens) {
    if (token.text == "assert" && differs("NDEBUG")) {
      remedy.sites.push_back({token.range.begin, Edit::replace(token.range, "(void)sizeof")});
    } else if (token.kind == Token::Kind::identifier && differs(token.text)) {
      const std::string copy = "CUSHRINK_" + std::string(token.text);
      if (const auto value = value_of(release, token.text)) copies[copy] = *value;
      remedy.sites.push_back({token.range.begin, Edit::replace(token.range, copy)});
    }
  }
  for (const auto& [name, value] : copies) remedy.prelude += "#define " + name + " " + value + "\n";
  return cured_by(lab, std::move(remedy),
                  {.kind = "conditional-code",
                   .explanation = "The two builds do not compile the same code: an assert or a macro such as NDEBUG "
                                  "differs between them, and the result depends on it.",
                   .next_step = "If it is an assert, see whether it fails, and move any side effect out of it."});
}

std::optional<Hypothesis> restrict_aliasing(Lab& lab) {
  return cured_by(lab,
                  {.label = "Without __restrict__",
                   .fix = "Remove __restrict__",
                   .sites = replacing(lab, {"__restrict__", "__restrict"}, "")},
                  {.kind = "restrict-aliasing",
                   .explanation = "The result depends on __restrict__, which promises that no other pointer reaches "
                                  "the same memory. The optimiser relies on that to keep and reorder loads.",
                   .next_step = "See whether these pointers overlap, and if so remove __restrict__ from them."});
}

std::optional<Hypothesis> false_assumption(Lab& lab) {
  return cured_by(
      lab,
      {.label = "Without __builtin_assume", .sites = replacing(lab, {"__builtin_assume", "__assume"}, "(void)sizeof")},
      {.kind = "false-assumption",
       .explanation = "The result depends on a __builtin_assume. Where its condition is false, the "
                      "optimiser may do anything.",
       .next_step = "Make it an assert, and run the debug build to see where it fails."});
}

}  // namespace cushrink::cause

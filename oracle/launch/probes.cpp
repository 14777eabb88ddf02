#include "oracle/launch/probes.h"

#include <fmt/core.h>

#include "oracle/launch/bytes.h"
#include "source/splice.h"

namespace cushrink::launch {
namespace {

// A probe costs about this many instructions for each that it watches.
constexpr std::uint64_t probe_ratio = 40;

// The hook is that of messages.h, and the kinds those of Element.
constexpr const char* prelude = R"(
extern "C" __device__ void cushrink_observe(size_t, size_t, size_t, size_t);
template <class T> __device__ T cushrink_probe(int number, T value) {
  union { size_t bits; T value; } seen{0};
  seen.value = value;
  constexpr int kind = T(2) == T(1) ? 4 : T(0.5) != T(0) ? 3 : T(-1) < T(0) ? 1 : 2;
  cushrink_observe(number, kind, sizeof value, seen.bits);
  return value;
}
)";

bool is_watched(const Node& node, bool constants_too) {
  const Flags& flags = node.flags;
  if (!node.is_expression() || node.is(Kind::braces) || node.usage != Usage::read || !node.type.is_arithmetic()) {
    return false;
  }
  if (!flags.on_device || flags.needs_constant || flags.unevaluated || flags.in_macro) return false;
  const Node* function = node.enclosing_function();
  return function != nullptr && !function->flags.is_constexpr && (constants_too || node.value.empty());
}

std::string with_probes(std::string_view text, const Nodes& watched) {
  std::vector<Edit> edits{Edit::insert(0, prelude)};
  // Parents come first. Equal insertions count once, so the closing brackets at one place go in together.
  std::map<std::uint32_t, std::string> closers;
  for (const Node* node : watched) closers[node->range.end] += "))";
  for (const auto& [offset, brackets] : closers) edits.push_back(Edit::insert(offset, brackets));
  for (std::size_t i = 0; i < watched.size(); i++) {
    edits.push_back(Edit::insert(watched[i]->range.begin, fmt::format(" cushrink_probe({}, (", i)));
  }
  return splice(text, edits).text;
}

}  // namespace

std::optional<Profile> profile_launch(LaunchWorkers& workers, Compiler compiler, std::uint64_t budget,
                                      const Syntax& syntax, const Harness& harness, const TypedLaunch& launch) {
  // A probe hides that its value is a constant, which a null pointer or a narrowing initialiser needs.
  for (const bool constants_too : {true, false}) {
    Nodes watched;
    for (const Node& node : syntax.nodes()) {
      if (node.range.end <= harness.main_begin && is_watched(node, constants_too)) watched.push_back(&node);
    }
    const std::string text = with_probes(syntax.text({0, harness.main_begin}), watched);
    const Code code = workers.compile(compiler, text, harness.kernel, {});
    if (!code.built) continue;
    Outcome outcome = workers.emulate(code, launch, probe_ratio * budget, false);
    if (outcome.end != Outcome::End::finished && outcome.end != Outcome::End::fault) break;

    Profile profile;
    for (std::size_t i = 0; i < watched.size(); i++) {
      const Observation& seen = outcome.observations[i];
      Observed& observed = profile[watched[i]->range];
      if (seen.runs == 0) continue;
      observed = {seen.runs, literal(seen.first, seen.type), literal(seen.last, seen.type), seen.constant};
    }
    return profile;
  }
  return std::nullopt;
}

}  // namespace cushrink::launch

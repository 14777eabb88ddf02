#include "passes/pass.h"
#include "source/declared_names.h"

namespace cushrink {
namespace {

constexpr std::size_t longest_run = 3;
constexpr std::size_t most_starts = 20'000;  // A longer text is sampled, at other places as it shrinks.

// In code, it is hopeless to take one bracket of a pair, to join two statements, or to cut into a directive. A compiler
// that crashes early would not miss a semicolon, but the program would be C++ no longer.
bool may_go(const Outline& outline, Outline::Span run, bool starts_item) {
  for (std::size_t at = run.begin; at < run.end; at = outline.after(at)) {
    const std::string_view word = outline.text(at);
    if (outline[at].in_directive || outline.after(at) > run.end || word == ")" || word == "]" || word == "}")
      return false;
    if (word == ";" && (at + 1 < run.end || !starts_item)) return false;
  }
  return true;
}

// A semicolon after a function or a namespace counts as an item of its own.
std::vector<bool> item_starts(const Outline& outline) {
  std::vector<bool> starts(outline.all().end);
  outline.for_each_item([&](Outline::Span item, int /*depth*/) {
    starts[item.begin] = true;
    if (outline.text(item.end - 1) == ";" && (function_definition(outline, item) || is_namespace(outline, item)))
      starts[item.end - 1] = true;
  });
  return starts;
}

class RemoveTokens final : public Pass {
 public:
  std::string_view name() const override { return "remove-tokens"; }
  std::string_view summary() const override { return "Removes one, two or three tokens in a row"; }
  Traits traits() const override { return {.needs = Needs::tokens, .last_resort = true}; }
  bool reads(Language /*language*/) const override { return true; }

  void propose(const Material& material, Proposals& out) const override {
    const Outline outline(material.tokens, material.dialect.language);
    const std::size_t count = outline.all().end;
    const bool is_code = material.dialect.language != Language::text;
    const std::vector<bool> starts_item = is_code ? item_starts(outline) : std::vector<bool>();
    for (std::size_t length = 1; length <= longest_run; ++length) {
      for (std::size_t phase = 0; phase < length; ++phase) {
        for (std::size_t at = phase; at + length <= count; at += length * (1 + count / most_starts)) {
          const Outline::Span run{at, at + length};
          if (!is_code || may_go(outline, run, starts_item[at])) out.push_back(Edit::remove(outline.range(run)));
        }
      }
    }
  }
};

}  // namespace

const Pass& remove_tokens() {
  static const RemoveTokens pass;
  return pass;
}

}  // namespace cushrink

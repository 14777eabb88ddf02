
#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

std::string_view tidy_gap(std::string_view before, std::string_view gap, std::string_view after, bool is_inside) {
  if (!is_inside && gap.find('\n') != std::string_view::npos) return gap.ends_with('\n') ? "\n" : "\n\t";
  const bool is_tight = before == "(" || before == "[" || after == ")" || after == "]" || after == "," || after == ";";
  return gap.empty() || is_tight ? "" : " ";
}

class LayOutPtx final : public FilePass {
 public:
  std::string_view name() const override { return "lay-out-ptx"; }
  std::string_view summary() const override {
    return "Puts each PTX statement and function header on one line, and drops blank lines";
  }
  Traits traits() const override { return {.needs = Needs::tokens, .keeps_behaviour = true}; }

 private:
  void propose_in_file(const Material& material, const emulator::Listing& listing, Proposals& out) const override {
    std::vector<Range> unbroken;
    for (const emulator::ListedFunction& function : listing.functions) {
      Range& header = unbroken.emplace_back(range_of(material.source, function.text));
      if (!function.body.empty()) header.end = range_of(material.source, function.body[0].text).end;
      for (const Statement& statement : function.body) unbroken.push_back(range_of(material.source, statement.text));
    }
    Edit edit;
    bool is_shorter = false;
    auto around = unbroken.begin();
    for (std::size_t i = 1; i < material.tokens.size(); ++i) {
      const Token& before = material.tokens[i - 1];
      const Range gap{before.range.end, material.tokens[i].range.begin};
      while (around != unbroken.end() && around->end <= gap.begin) ++around;
      const bool is_inside =
          around != unbroken.end() && around->begin < gap.begin && before.kind != Token::Kind::comment;
      const std::string_view old = material.source.text(gap);
      const std::string_view blanks = tidy_gap(before.text, old, material.tokens[i].text, is_inside);
      if (blanks != old) edit += Edit::replace(gap, blanks);
      is_shorter |= blanks.size() < old.size();
    }
    if (is_shorter) out.push_back(std::move(edit));
  }
};

}  // namespace

const Pass& lay_out_ptx() {
  static const LayOutPtx pass;
  return pass;
}

}  // namespace cushrink

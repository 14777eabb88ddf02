#include <map>
#include <optional>

#include "passes/preprocessor/directives.h"
#include "support/errors.h"
#include "support/files.h"

namespace cushrink {
namespace {

std::optional<fs::path> find_header(const Dialect& dialect, std::string_view name) {
  const std::vector<std::string>& flags = dialect.flags;
  for (std::size_t at = 0; at < flags.size(); ++at) {
    if (!flags[at].starts_with("-I")) continue;
    const fs::path folder = flags[at] == "-I" && at + 1 < flags.size() ? flags[at + 1] : flags[at].substr(2);
    if (std::error_code ignored; fs::is_regular_file(folder / name, ignored)) return folder / name;
  }
  return {};
}

// In its new place, the header names its neighbours by the folder that it was in.
std::string text_to_inline(const Dialect& dialect, const fs::path& path, const fs::path& name) {
  const Source header = Source::load(path, name);
  const std::vector<Token> tokens = tokenize(header.text());
  const Directives directives({header, tokens, dialect});
  Edit edit;
  for (const Directive& line : directives.all()) {
    const std::string_view operand = line.operand(0);
    if (line.word == "pragma" && operand == "once") edit += Edit::remove(line.range);
    if (line.word != "include" || !operand.starts_with('"')) continue;
    const fs::path neighbour = (name.parent_path() / operand.substr(1, operand.size() - 2)).lexically_normal();
    if (find_header(dialect, neighbour.native()))
      edit += Edit::replace(line.operands[0].range, '"' + neighbour.string() + '"');
  }
  return header.apply(edit).text();
}

class InlineIncludes final : public Pass {
 public:
  std::string_view name() const override { return "inline-includes"; }
  std::string_view summary() const override {
    return "Replaces an #include by the header, if it lies in a folder given with -I";
  }
  Traits traits() const override { return {.needs = Needs::tokens, .grows = true}; }

  void propose(const Material& material, Proposals& out) const override {
    const Directives directives(material);
    std::map<std::string_view, std::size_t> proposed;
    for (const Directive& line : directives.all()) {
      const std::string_view operand = material.source.text(range_of(line.operands));
      if (line.word != "include" || operand.size() < 3) continue;
      const std::string_view name = operand.substr(1, operand.size() - 2);
      if (proposed.contains(name)) {
        out[proposed[name]] += Edit::remove(line.range);
      } else if (const std::optional<fs::path> path = find_header(material.dialect, name)) {
        try {
          out.push_back(Edit::replace(line.range, text_to_inline(material.dialect, *path, name)));
          proposed[name] = out.size() - 1;
        } catch (const UsageError&) {
          continue;  // A header that cannot be read, or is past the limits, stays where it is.
        }
      }
    }
  }
};

}  // namespace

const Pass& inline_includes() {
  static const InlineIncludes pass;
  return pass;
}

}  // namespace cushrink

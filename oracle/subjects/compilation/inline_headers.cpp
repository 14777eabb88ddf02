#include <charconv>
#include <nlohmann/json.hpp>

#include "oracle/subjects/compilation/compilation_subject.h"
#include "oracle/subjects/compilation/shortcuts.h"
#include "source/kept_regions.h"
#include "source/tokens.h"
#include "support/files.h"
#include "support/text.h"

namespace cushrink {
namespace {

using namespace compilation;

bool has_include(const Source& source) {
  return std::ranges::any_of(tokenize(source.text()),
                             [](const Token& token) { return token.in_directive && token.text == "include"; });
}

// What the last preprocessor before the failing stage writes.
std::string preprocess(const Source& source, const Settings& settings, const Identity& identity) {
  Plan plan = plan_for(settings, identity.side, identity.extent, identity.file_name);
  plan.steps.resize(std::min(plan.steps.size(), identity.steps));
  std::erase_if(plan.steps, [](const Step& step) { return step.stage != "preprocessor"; });
  if (plan.steps.empty()) return {};
  const ScratchFolder folder;
  write_file(folder / plan.file_name, source.text());
  if (!plan.run_step(plan.steps.back(), folder.path(), Seconds(identity.time_limit)).succeeded()) return {};
  return read_file(folder / shell_split(plan.steps.back().line).back());
}

// The text from the first line of the source on. What comes before is cuda_runtime.h, which nvcc will add again. The
// source's own lines keep their origins.
Source text_of_source(std::string_view preprocessed, const Source& source, const std::string& file_name) {
  const auto end = static_cast<std::uint32_t>(source.text().size());
  std::vector<Source> parts;
  std::string from_headers;
  bool begun = false;
  int own_line = 0;  // 0 in a header.
  for (const std::string_view line : lines_of(preprocessed)) {
    if (int number = 0;
        line.starts_with("# ") && std::from_chars(line.begin() + 2, line.end(), number).ec == std::errc{}) {
      own_line = contains_any(line, {'"' + file_name + '"'}) ? number : 0;
      if (contains_any(line, {"\"<command"})) {
        begun = false;
        parts.clear();
        from_headers.clear();
      }
      begun = begun || own_line > 0;
      continue;
    }
    const bool blank = line.find_first_not_of(" \t") == std::string_view::npos;
    if (begun && !blank && own_line == 0) from_headers.append(line) += '\n';
    if (own_line == 0) continue;
    const Range own = source.line_range(own_line++);
    if (blank) continue;
    parts.emplace_back(std::exchange(from_headers, {}));
    parts.push_back(source.apply(Edit::remove({0, own.begin}) + Edit::replace(own, std::string(line) + '\n') +
                                 Edit::remove({own.end, end})));
  }
  parts.emplace_back(from_headers);
  return Source::join(parts);
}

}  // namespace

std::optional<Source> inline_headers(const Source& source, const Settings& settings, const Identity& identity) {
  if (!has_include(source) || !kept_regions(source.text()).empty()) return {};
  Source inlined = text_of_source(preprocess(source, settings, identity), source, identity.file_name);
  if (real_way(settings, identity)(inlined.text()) != identity.failure) return {};
  return inlined;
}

}  // namespace cushrink

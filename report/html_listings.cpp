#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/html.h"
#include "report/html_parts.h"
#include "report/text.h"

namespace cushrink::html {
namespace {

constexpr std::size_t longest_whole_file = 1500;  // Lines.
constexpr int context_lines = 5;

std::set<Origin> faulty_origins(const Cause& cause) {
  std::set<Origin> origins;
  if (cause.where) origins.insert(*cause.where);
  const auto add = [&](const Access& access) { origins.insert({access.origin, access.shown()}); };
  if (cause.finding) add(cause.finding->access);
  if (cause.finding && cause.finding->other) add(*cause.finding->other);
  return origins;
}

std::set<Origin> surviving_origins(const Report& report) {
  if (!report.reproducer) return {};
  const auto size = static_cast<std::uint32_t>(report.reproducer->text().size());
  const std::vector<Origin> origins = report.reproducer->origins({0, size});
  return {origins.begin(), origins.end()};
}

std::string numbered(int number, std::string_view text, std::string_view mark) {
  return element(fmt::format(R"(span class="line{}" data-number={})", mark, number), escape(text)) + '\n';
}

bool is_near(const std::set<Origin>& origins, const Origin& line) {
  const auto next = origins.lower_bound({line.file, line.line - context_lines});
  return next != origins.end() && *next <= Origin{line.file, line.line + context_lines};
}

std::string original_listing(const std::string& file, const Source& source, const std::set<Origin>& faulty,
                             const std::set<Origin>& surviving) {
  const std::vector<std::string_view> lines = lines_of(source.text());
  std::string html;
  bool folding = false;
  for (Origin line{file, 1}; line.line <= std::ssize(lines); ++line.line) {
    const bool shown = lines.size() <= longest_whole_file || is_near(faulty, line) || is_near(surviving, line);
    const char* mark = faulty.contains(line) ? " faulty" : surviving.contains(line) ? " kept" : "";
    if (shown) html += numbered(line.line, lines[line.line - 1], mark);
    if (!shown && !folding) html += text_element(R"(span class="line faint")", "...") + '\n';
    folding = !shown;
  }
  return element("pre class=original style=max-height:none", html);
}

}  // namespace

std::string reproducer_listing(const Report& report) {
  const Source& source = report.reproducer.value();
  const std::set<Origin> faulty = faulty_origins(report.cause);
  const auto is_faulty = [&](const Origin& origin) { return faulty.contains(origin); };
  std::string html;
  int number = 0;
  for (const std::string_view line : lines_of(source.text())) {
    const bool marked = std::ranges::any_of(source.origins(source.line_range(++number)), is_faulty);
    html += numbered(number, line, marked ? " faulty" : "");
  }
  return element("pre id=reproducer", html);
}

std::string original_listings(const Report& report) {
  const std::set<Origin> faulty = faulty_origins(report.cause);
  const std::set<Origin> surviving = surviving_origins(report);
  std::string html;
  for (const auto& [file, source] : report.originals) {
    const auto in_file = [&file](const Origin& origin) { return origin.file == file; };
    const bool matters = std::ranges::any_of(faulty, in_file) || std::ranges::any_of(surviving, in_file);
    html += element(matters ? "details open" : "details",
                    text_element("summary", file) + original_listing(file, source, faulty, surviving));
  }
  if (html.empty() || (faulty.empty() && surviving.empty())) return html;
  const std::string key = text_element("span class=faulty", faulty.empty() ? "" : "The fault is here.") + ' ' +
                          text_element("span class=kept", surviving.empty() ? "" : "Part of this line survives.");
  return element("p", key) + html;
}

}  // namespace cushrink::html

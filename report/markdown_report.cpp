#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

#include "report/text.h"
#include "report/wording.h"

namespace cushrink {
namespace {

constexpr std::size_t output_lines = 20;

bool is_markup(std::string_view text, std::size_t at) {
  const auto is_letter = [&](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  if (text[at] == '_') return !is_letter(at - 1) || !is_letter(at + 1);
  return std::string_view("\\`*<>[]&~|").find(text[at]) != std::string_view::npos;
}

// Prose in which nothing is markup, but for `code` that the sentence itself marks.
std::string prose(std::string_view text) {
  std::string escaped;
  bool in_code = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool opens_code = c == '`' && !in_code && text.find('`', i + 1) - i - 2 < text.size();
    const bool closes_code = c == '`' && in_code;
    if (!in_code && !opens_code && is_markup(text, i)) escaped += '\\';
    if (opens_code || closes_code) in_code = opens_code;
    escaped += c == '\n' ? ' ' : c;
  }
  return escaped;
}

std::string paragraph(std::string_view text) { return text.empty() ? "" : prose(text) + "\n\n"; }

std::string fenced(std::string_view language, std::string_view text) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return fmt::format("{0}{1}\n{2}{3}{0}\n\n", fence, language, text, text.ends_with('\n') ? "" : "\n");
}

std::string bullets(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += fmt::format("- {}\n", prose(item));
  return text.empty() ? text : text + '\n';
}

std::string section(std::string_view title, const std::string& body) {
  return body.empty() ? "" : fmt::format("## {}\n\n{}", title, body);
}

std::string environment_part(const Report& report) {
  std::vector<std::string> items;
  for (const auto& [label, value] : environment(report)) items.push_back(fmt::format("{}: {}", label, value));
  return bullets(items);
}

// The build that the report holds for wrong. Where the program is at fault, both are as right as each other.
std::string_view role(const Report& report, Side side) {
  if (blame(report) != Blame::compiler ||
      report.debug.ending + report.debug.output == report.release.ending + report.release.output) {
    return side == Side::debug ? "Debug build" : "Release build";
  }
  if (side == report.divergence.failing.value_or(Side::release)) {
    return side == Side::debug ? "Actual (debug build)" : "Actual (release build)";
  }
  return side == Side::debug ? "Expected (debug build)" : "Expected (release build)";
}

std::string builds_part(const Report& report, const std::vector<ShownBuild>& builds) {
  std::string text;
  for (const ShownBuild& build : builds) {
    std::vector<std::string> lines = build.output(output_lines);
    lines.insert(lines.begin(), "$ " + build.command);
    const std::string& ending = build.behaviour.ending;
    text += fmt::format("**{}**{}\n\n", role(report, build.side), ending.empty() ? "" : ": " + prose(ending));
    text += fenced("console", fmt::format("{}", fmt::join(lines, "\n")));
  }
  return text;
}

std::string reproducer_part(const Report& report) {
  if (!report.reproducer) return {};
  return paragraph(fmt::format("Save this as `{}`. {}", report.reproducer_name, state_sentence(report))) +
         fenced("cuda", report.reproducer->text()) + builds_part(report, reproducer_builds(report)) +
         (report.twin ? paragraph("With this change the fault is gone:") + fenced("diff", twin_diff(report)) : "");
}

std::string workaround_part(const Report& report) {
  std::vector<std::string> cures;
  cures.reserve(report.cause.cures.size());
  for (const std::string& cure : report.cause.cures) cures.push_back(fmt::format("`{}` cures it.", cure));
  std::string text = bullets(cures);
  for (const Fix& fix : report.cause.fixes) text += paragraph(fix_sentence(fix)) + fenced("diff", fix.patch);
  return text;
}

std::string reduction_part(const Report& report) {
  if (!report.reproducer) return {};
  return paragraph(size_sentence(report) + (report.guards.empty() ? "" : " The guards in force:")) +
         bullets(report.guards);
}

}  // namespace

std::string markdown_report(const Report& report) {
  std::string text = "# " + paragraph(verdict(report));
  if (!faulty_line(report).empty()) text += fenced("cuda", faulty_line(report));
  text += paragraph(report.cause.explanation) + paragraph(report.divergence.summary);
  text += section("Environment", environment_part(report));
  text += section("Steps to reproduce", reproducer_part(report));
  text += section("Workaround", workaround_part(report));
  text += section("Other findings", bullets(other_findings(report)));
  text += section("Evidence", bullets(report.cause.evidence));
  text += section("The original program", builds_part(report, original_builds(report)));
  text += section("Reduction", reduction_part(report));
  text += section("Notes", bullets(report.notes));
  text.pop_back();
  return printable(text);
}

}  // namespace cushrink

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "report/text.h"
#include "report/wording.h"

namespace cushrink {
namespace {

std::string labelled(std::string_view label, std::string_view text) {
  return text.empty() ? "" : fmt::format("{:<10}{}\n", fmt::format("{}:", label), text);
}

std::string indented(std::string_view text) { return text.empty() ? "" : fmt::format("  {}\n", text); }

std::string quoted_line(const Report& report) {
  const std::vector<std::string> line = excerpt(faulty_line(report), {}, 1);
  return line.empty() ? "" : indented(fmt::format("{} | {}", report.cause.where->line, line.front()));
}

std::string finding_part(const Report& report) {
  std::string text = verdict(report) + '\n' + quoted_line(report) + indented(report.cause.explanation) +
                     indented(report.divergence.summary);
  if (!report.cause.fixes.empty()) text += labelled("Fix", fix_sentence(report.cause.fixes.front()));
  constexpr std::size_t most_listed = 6;
  const std::vector<std::string> others = other_findings(report);
  for (const std::string& finding : others | std::views::take(most_listed)) text += labelled("Also", finding);
  if (others.size() > most_listed) text += labelled("Also", fmt::format("{} more", others.size() - most_listed));
  return text;
}

std::string next_part(const Report& report, const std::filesystem::path& folder) {
  if (report.finished || !report.reproducer) return next_step(report);
  return shell_join({"cushrink", "resume", folder});
}

std::string files_part(const Report& report, const std::filesystem::path& folder) {
  if (folder.empty()) return {};
  std::vector<std::string> files;
  if (report.reproducer) files.push_back(folder / report.reproducer_name);
  for (const auto& beside : report.files) files.push_back(folder / beside.first);
  if (report.twin) files.push_back(folder / twin_name);
  if (!report.cause.fixes.empty()) files.push_back(folder / "fix.patch");
  files.push_back(folder / "report.html");
  return labelled("Files", fmt::format("{}", fmt::join(files, "  ")));
}

}  // namespace

std::string terminal_summary(const Report& report, const std::filesystem::path& folder) {
  if (report.machine.device.empty()) {
    return size_sentence(report) + (report.finished ? "" : ' ' + state_sentence(report)) + '\n';
  }
  std::string text = finding_part(report);
  if (report.reproducer) text += labelled("Size", size_sentence(report)) + labelled("Result", state_sentence(report));
  return printable(text + files_part(report, folder) + labelled("Next", next_part(report, folder)));
}

}  // namespace cushrink

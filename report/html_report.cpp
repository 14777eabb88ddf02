#include <fmt/format.h>

#include "report/html.h"
#include "report/html_parts.h"
#include "report/text.h"
#include "report/wording.h"

namespace cushrink {
namespace {

using html::element;
using html::section;
using html::text_element;

constexpr std::size_t output_lines = 40;
constexpr std::size_t longest_code = 300'000;  // Bytes of PTX or SASS.

std::string header_part(const Report& report) {
  constexpr const char* classes[] = {"nobody", "program", "compiler", "unknown"};
  std::string body = text_element("h1", verdict(report)) + text_element("pre class=wrapped", faulty_line(report)) +
                     text_element("p", report.cause.explanation) + text_element("p", report.divergence.summary);
  if (!next_step(report).empty()) body += element("p", "<b>Next:</b> " + html::escape(next_step(report)));
  return element(fmt::format("header class={}", classes[static_cast<int>(blame(report))]), body);
}

template <typename Describe>
std::string side_by_side(const std::vector<ShownBuild>& builds, Describe describe) {
  std::string columns;
  for (const ShownBuild& build : builds) {
    columns += element("div", text_element("h3", build.side == Side::debug ? "Debug" : "Release") + describe(build));
  }
  return element("div class=pair", columns);
}

std::string outputs_part(const std::vector<ShownBuild>& builds) {
  return side_by_side(builds, [](const ShownBuild& build) {
    std::string text = "$ " + build.command;
    for (const std::string& line : build.output(output_lines)) text += '\n' + line;
    return text_element("pre class=wrapped", text) + text_element("p class=faint", build.behaviour.ending);
  });
}

std::string reproducer_part(const Report& report) {
  if (!report.reproducer) return {};
  return text_element("p", size_sentence(report) + ' ' + state_sentence(report)) + html::reproducer_listing(report) +
         outputs_part(reproducer_builds(report)) +
         text_element("p", report.twin ? "With this change the fault is gone:" : "") +
         text_element("pre", twin_diff(report));
}

std::string workaround_part(const Report& report) {
  const std::vector<std::string>& cures = report.cause.cures;
  std::string body = text_element("p", cures.empty() ? "" : "Each of these flags cures it:") + html::list(cures);
  for (const Fix& fix : report.cause.fixes)
    body += text_element("p", fix_sentence(fix)) + text_element("pre", fix.patch);
  return body;
}

// The reproducer's if it was built, and otherwise the original's.
std::string code_part(const Report& report, std::string Behaviour::* code) {
  const auto builds = reproducer_described(report) ? reproducer_builds(report) : original_builds(report);
  if ((builds.front().behaviour.*code).empty() && (builds.back().behaviour.*code).empty()) return {};
  return side_by_side(builds, [&](const ShownBuild& build) {
    const std::string& text = build.behaviour.*code;
    return text_element("pre", text.size() > longest_code ? text.substr(0, longest_code) + "\n..." : text);
  });
}

std::string row(std::string_view cell_tag, const std::vector<std::string>& texts) {
  std::string cells;
  for (const std::string& text : texts) cells += element(cell_tag, html::escape(text));
  return element("tr", cells);
}

std::string passes_table(const Report& report) {
  std::string rows;
  for (const Report::PassRecord& pass : report.passes) {
    rows += row("td", {pass.name, std::to_string(pass.tries), std::to_string(pass.successes),
                       std::to_string(pass.tokens_gained), duration_text(pass.seconds)});
  }
  if (rows.empty()) return {};
  const std::string head = row("th", {"Pass", "Tries", "Successes", "Tokens gained", "Time"});
  return element("details", text_element("summary", "Passes") + element("table", head + rows));
}

std::string reduction_part(const Report& report) {
  if (!report.reproducer) return {};
  const Report::Candidates& counts = report.candidates;
  return html::size_chart(report) +
         text_element("p", fmt::format("Candidates: {} proposed, {} built, {} run, {} accepted.{}", counts.proposed,
                                       counts.built, counts.run, counts.accepted,
                                       report.guards.empty() ? "" : " The guards in force:")) +
         html::list(report.guards) + passes_table(report);
}

std::string environment_part(const Report& report) {
  std::string rows;
  for (const auto& [label, value] : environment(report)) rows += row("td", {label, value});
  return element("table", rows);
}

}  // namespace

std::string html_report(const Report& report) {
  std::string body = header_part(report);
  body += section("Reproducer", reproducer_part(report));
  body += section("Workaround", workaround_part(report));
  body += section("Other findings", html::list(other_findings(report)));
  body += section("Evidence", html::list(report.cause.evidence));
  body += section("Original program", outputs_part(original_builds(report)) + html::original_listings(report));
  body += section("PTX", code_part(report, &Behaviour::ptx));
  body += section("SASS", code_part(report, &Behaviour::sass));
  body += section("Reduction", reduction_part(report));
  body += section("Notes", html::list(report.notes));
  body += section("Environment", environment_part(report));
  return html::page(verdict(report), body);
}

}  // namespace cushrink

#include "reducer/batch/corpus_report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/html.h"
#include "report/text.h"
#include "report/wording.h"

namespace cushrink {
namespace {

using html::element;
using html::text_element;
using Json = nlohmann::ordered_json;

// Without the compiler, and without an architecture that the user did not choose.
std::vector<std::string> portable_flags(const Report& report, Side side) {
  std::vector<std::string> command = reproducer_compiler(report, side);
  if (!command.empty()) command.erase(command.begin());
  std::erase(command, "-arch=" + report.machine.architecture);
  return command;
}

Json describe(const Corpus::Group& group) {
  const Report& report = group.report;
  const Json whole = Json::parse(json_report(report));
  Json cause;
  for (const char* name : {"kind", "file", "line", "stage", "cures"}) cause[name] = whole["cause"][name];
  std::vector<std::string> members;
  members.reserve(group.members.size());
  for (const Corpus::Member& member : group.members) members.push_back(member.program);
  std::ranges::sort(members);
  return {{"name", group.folder.filename()},
          {"cause", cause},
          {"reproducer", report.reproducer ? Json(group.folder / report.reproducer_name) : Json()},
          {"report", group.folder / "report.html"},
          {"smallest", group.members.front().program},
          {"members", members},
          {"size", whole["size"]["after"]},
          {"verified", report.verified},
          {"device", report.machine.device},
          {"subject", report.subject},
          {"debug_flags", portable_flags(report, Side::debug)},
          {"release_flags", portable_flags(report, Side::release)}};
}

std::string totals(const Corpus& corpus) {
  std::size_t failing = 0;
  for (const Corpus::Group& group : corpus.groups) failing += group.members.size();
  std::string text = fmt::format("{} in {}, {} clean", counted(corpus.groups.size(), "bug"),
                                 counted(failing, "failing program"), corpus.clean.size());
  if (const auto& cover = corpus.cover) {
    text = fmt::format("{} of {} cover {}", cover->kept.size(),
                       counted(cover->kept.size() + cover->dropped.size(), "program"),
                       counted(cover->features, "PTX feature"));
  }
  text += ", " + counted(corpus.errors.size(), "error");
  return corpus.pending.empty() ? text : fmt::format("{}, {} not done", text, corpus.pending.size());
}

std::string group_part(const Corpus::Group& group) {
  const Report& report = group.report;
  std::string body = element("p", html::link((group.folder / "report.html").string(), verdict(report)));
  if (report.reproducer) body += text_element("pre", report.reproducer->text());
  std::string members;
  for (const Corpus::Member& member : group.members) {
    members += element("li", html::link((member.folder / "report.html").string(), member.program));
  }
  const std::string heading = text_element("summary", counted(group.members.size(), "program") + ", smallest first");
  return html::section(group.folder.filename().string(), body + element("details", heading + element("ul", members)));
}

}  // namespace

std::string corpus_json(const Corpus& corpus) {
  Json json = {{"format", corpus_format}, {"finished", corpus.pending.empty()},
               {"groups", Json::array()}, {"clean", corpus.clean},
               {"errors", Json::array()}, {"messages", Json::object()}};
  for (const Corpus::Group& group : corpus.groups) json["groups"].push_back(describe(group));
  for (const auto& [program, message] : corpus.errors) {
    json["errors"].push_back(program);
    json["messages"][printable(program)] = message;
  }
  json["pending"] = corpus.pending;
  if (const auto& cover = corpus.cover) {
    json["cover"] = {{"features", cover->features}, {"kept", cover->kept}, {"dropped", cover->dropped}};
  }
  json["settings"] = nlohmann::json(corpus.settings);
  json["settings"]["jobs"] = 1;
  return json_text(json);
}

std::string corpus_html(const Corpus& corpus) {
  std::string body = element("header", text_element("h1", totals(corpus)));
  for (const Corpus::Group& group : corpus.groups) body += group_part(group);
  if (corpus.cover) {
    body += html::section("Kept", html::list(corpus.cover->kept));
    body += html::section("Dropped", html::list(corpus.cover->dropped));
  }
  std::string errors;
  for (const auto& [program, message] : corpus.errors) {
    errors += element("details", text_element("summary", program) + text_element("pre class=wrapped", message));
  }
  body += html::section("Errors", errors) + html::section("Not done", html::list(corpus.pending));
  return html::page(totals(corpus), body + html::section("Clean", html::list(corpus.clean)));
}

std::string corpus_summary(const Corpus& corpus, const std::filesystem::path& folder) {
  std::string text = totals(corpus) + ".\n";
  for (const Corpus::Group& group : corpus.groups) {
    text += fmt::format("  {}: {}, {}\n", (folder / group.folder / group.report.reproducer_name).string(),
                        counted(group.report.after.tokens, "token"), counted(group.members.size(), "program"));
  }
  if (corpus.cover) text += fmt::format("Kept:  {}\n", (folder / "cover").string());
  return printable(text + fmt::format("Index: {}\n", (folder / "index.html").string()));
}

}  // namespace cushrink

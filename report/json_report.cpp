#include <cmath>
#include <nlohmann/json.hpp>

#include "oracle/toolchain/both.h"
#include "report/text.h"
#include "report/wording.h"
#include "support/installation.h"

namespace cushrink {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

Json or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

double rounded(double seconds) { return std::round(seconds * 1000) / 1000; }

Json json_of(const Size& size) { return {{"tokens", size.tokens}, {"lines", size.lines}}; }

Json describe_sizes(const Report& report) {
  Json after = json_of(report.after);
  if (report.reproducer) after["device_tokens"] = count_device_tokens(report.reproducer->text());
  return {{"before", json_of(report.before)}, {"after", after}};
}

Json json_of(const Divergence& divergence) {
  return {{"kind", name(divergence.kind)},
          {"failing", or_null(divergence.failing ? side_name(*divergence.failing) : "")},
          {"summary", divergence.summary},
          {"rate", divergence.rate}};
}

Json json_of(const Access& access) {
  const auto triple = [](const emulator::Dim3& d) { return Json{d.x, d.y, d.z}; };
  return {{"file", access.shown().file},     {"line", access.shown().line}, {"block", triple(access.block)},
          {"thread", triple(access.thread)}, {"writes", access.writes},     {"atomic", access.atomic}};
}

Json json_of(const Finding& finding) {
  Json accesses = Json::array({json_of(finding.access)});
  if (finding.other) accesses.push_back(json_of(*finding.other));
  return {{"kind", name(finding.kind)},
          {"message", finding.message},
          {"accesses", accesses},
          {"relation", finding.relation == emulator::Finding::Relation::none ? Json() : Json(name(finding.relation))},
          {"detail", finding.detail == emulator::Finding::Detail::none ? Json() : Json(name(finding.detail))},
          {"harmless", finding.is_harmless()}};
}

Json json_of(const Fix& fix) {
  return {{"summary", fix.summary},
          {"removes_fault", fix.removes_fault},
          {"patch", fix.patch},
          {"folder", or_null(fix.folder)}};
}

Json json_of(const Report::PassRecord& pass) {
  return {{"name", pass.name},
          {"tries", pass.tries},
          {"successes", pass.successes},
          {"tokens_gained", pass.tokens_gained},
          {"seconds", rounded(pass.seconds)}};
}

Json json_of(const Report::Step& step) { return {{"seconds", rounded(step.seconds)}, {"tokens", step.tokens}}; }

template <typename Item>
Json json_of(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

Json json_of(const Cause& cause) {
  const Origin where = cause.where.value_or(Origin{});
  return {{"kind", name(cause.kind)},
          {"file", or_null(where.file)},
          {"line", where.line == 0 ? Json() : Json(where.line)},
          {"stage", or_null(cause.stage)},
          {"explanation", cause.explanation},
          {"next_step", cause.next_step},
          {"finding", cause.finding ? json_of(*cause.finding) : Json()},
          {"cures", cause.cures},
          {"evidence", cause.evidence},
          {"fixes", json_of(cause.fixes)},
          {"failure", or_null(cause.failure)},
          {"signature", or_null(cause.signature)}};
}

Json json_of(const Report::Machine& machine) {
  return {{"architecture", or_null(machine.architecture)},
          {"gpu", or_null(machine.gpu)},
          {"driver", or_null(machine.driver)},
          {"debug_nvcc", or_null(machine.debug_nvcc)},
          {"release_nvcc", or_null(machine.release_nvcc)},
          {"system", or_null(machine.system)}};
}

Json json_of(const Report::Candidates& counts) {
  return {{"proposed", counts.proposed}, {"built", counts.built}, {"run", counts.run}, {"accepted", counts.accepted}};
}

Json describe_builds(const std::vector<ShownBuild>& builds) {
  constexpr std::size_t output_lines = 50;
  Json json;
  for (const ShownBuild& build : builds) {
    json[side_name(build.side)] = {
        {"command", build.command}, {"ending", build.behaviour.ending}, {"output", build.output(output_lines)}};
  }
  return json;
}

Json describe_reproducer(const Report& report) {
  if (!report.reproducer) return {};
  return {{"file", report.reproducer_name},
          {"fixed", report.twin ? Json(twin_name) : Json()},
          {"diff", or_null(twin_diff(report))},
          {"builds", describe_builds(reproducer_builds(report))}};
}

}  // namespace

std::string json_report(const Report& report) {
  Json cause = json_of(report.cause);
  cause["next_step"] = next_step(report);
  const bool has_builds = !report.machine.device.empty();
  return json_text({{"format", format_version},
                    {"cushrink", version()},
                    {"inputs", report.inputs},
                    {"device", or_null(report.machine.device)},
                    {"verdict", has_builds ? Json(verdict(report)) : Json()},
                    {"divergence", json_of(report.divergence)},
                    {"cause", cause},
                    {"findings", json_of(report.findings)},
                    {"size", describe_sizes(report)},
                    {"candidates", json_of(report.candidates)},
                    {"seconds", rounded(report.seconds)},
                    {"finished", report.finished},
                    {"verified", report.verified},
                    {"subject", or_null(report.subject)},
                    {"guards", report.guards},
                    {"notes", report.notes},
                    {"machine", json_of(report.machine)},
                    {"builds", has_builds ? describe_builds(original_builds(report)) : Json()},
                    {"reproducer", has_builds ? describe_reproducer(report) : Json()},
                    {"passes", json_of(report.passes)},
                    {"history", json_of(report.history)}});
}

}  // namespace cushrink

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

Json describe(const Size& size) { return {{"tokens", size.tokens}, {"lines", size.lines}}; }

Json describe_sizes(const Report& report) {
  Json after = describe(report.after);
  if (report.reproducer) after["device_tokens"] = count_device_tokens(report.reproducer->text());
  return {{"before", describe(report.before)}, {"after", after}};
}

Json describe(const Divergence& divergence) {
  return {{"kind", name(divergence.kind)},
          {"failing", or_null(divergence.failing ? side_name(*divergence.failing) : "")},
          {"summary", divergence.summary},
          {"rate", divergence.rate}};
}

Json describe(const Access& access) {
  const auto triple = [](const emulator::Dim3& d) { return Json{d.x, d.y, d.z}; };
  return {{"file", access.origin.file},
          {"line", access.origin.line},
          {"block", triple(access.block)},
          {"thread", triple(access.thread)},
          {"writes", access.writes}};
}

Json describe(const Finding& finding) {
  Json accesses = Json::array({describe(finding.access)});
  if (finding.other) accesses.push_back(describe(*finding.other));
  return {{"kind", name(finding.kind)}, {"message", finding.message}, {"accesses", accesses}};
}

Json describe(const Fix& fix) {
  return {{"summary", fix.summary}, {"removes_fault", fix.removes_fault}, {"patch", fix.patch}};
}

Json describe(const Report::PassRecord& pass) {
  return {{"name", pass.name},
          {"tries", pass.tries},
          {"successes", pass.successes},
          {"tokens_gained", pass.tokens_gained},
          {"seconds", rounded(pass.seconds)}};
}

Json describe(const Report::Step& step) { return {{"seconds", rounded(step.seconds)}, {"tokens", step.tokens}}; }

template <typename Item>
Json describe(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(describe(item));
  return list;
}

Json describe(const Cause& cause) {
  const Origin where = cause.where.value_or(Origin{});
  return {{"kind", cause.kind},
          {"file", or_null(where.file)},
          {"line", where.line == 0 ? Json() : Json(where.line)},
          {"stage", or_null(cause.stage)},
          {"explanation", cause.explanation},
          {"next_step", cause.next_step},
          {"finding", cause.finding ? describe(*cause.finding) : Json()},
          {"cures", cause.cures},
          {"evidence", cause.evidence},
          {"fixes", describe(cause.fixes)},
          {"failure", or_null(cause.failure)},
          {"signature", or_null(cause.signature)}};
}

Json describe(const Report::Machine& machine) {
  return {{"architecture", or_null(machine.architecture)},
          {"gpu", or_null(machine.gpu)},
          {"driver", or_null(machine.driver)},
          {"debug_nvcc", or_null(machine.debug_nvcc)},
          {"release_nvcc", or_null(machine.release_nvcc)},
          {"system", or_null(machine.system)}};
}

Json describe(const Report::Candidates& counts) {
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
  return {{"file", report.reproducer_name}, {"builds", describe_builds(reproducer_builds(report))}};
}

}  // namespace

std::string json_report(const Report& report) {
  const bool has_builds = !report.machine.device.empty();
  return json_text({{"format", format_version},
                    {"cushrink", version()},
                    {"inputs", report.inputs},
                    {"device", or_null(report.machine.device)},
                    {"verdict", has_builds ? Json(verdict(report)) : Json()},
                    {"divergence", describe(report.divergence)},
                    {"cause", describe(report.cause)},
                    {"size", describe_sizes(report)},
                    {"candidates", describe(report.candidates)},
                    {"seconds", rounded(report.seconds)},
                    {"finished", report.finished},
                    {"verified", report.verified},
                    {"subject", or_null(report.subject)},
                    {"guards", report.guards},
                    {"notes", report.notes},
                    {"machine", describe(report.machine)},
                    {"builds", has_builds ? describe_builds(original_builds(report)) : Json()},
                    {"reproducer", has_builds ? describe_reproducer(report) : Json()},
                    {"passes", describe(report.passes)},
                    {"history", describe(report.history)}});
}

}  // namespace cushrink

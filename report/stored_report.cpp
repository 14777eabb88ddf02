#include "report/report.h"
#include "support/stored.h"

namespace cushrink {

CUSHRINK_STORED(Size, tokens, lines)
CUSHRINK_STORED(Report::Machine, device, architecture, gpu, driver, debug_nvcc, release_nvcc, system)
CUSHRINK_STORED(Report::Candidates, proposed, built, run, accepted)
CUSHRINK_STORED(Report::PassRecord, name, tries, successes, tokens_gained, seconds)
CUSHRINK_STORED(Report::Step, seconds, tokens)

namespace by_name {
CUSHRINK_STORED(Report, machine, divergence, debug, release, notes, before, run_arguments, inputs, originals, cause,
                findings, after, seconds, finished, reproducer, twin, files, reproducer_debug, reproducer_release,
                reproducer_takes_input, verified, subject, guards, candidates, passes, history, reproducer_name,
                contrast)
}

namespace {

using nlohmann::json;

void name_members(json& record, std::initializer_list<const char*> names) {
  json named;
  for (const char* name : names) named[name] = std::move(record.at(named.size()));
  record = std::move(named);
}

// Format 1 stored each record as the list of its members.
json from_format_1(json report) {
  name_members(
      report,
      {"machine",          "divergence",         "debug",    "release", "notes",   "before",     "run_arguments",
       "inputs",           "originals",          "cause",    "after",   "seconds", "finished",   "reproducer",
       "reproducer_debug", "reproducer_release", "verified", "subject", "guards",  "candidates", "passes",
       "history",          "reproducer_name"});
  name_members(report["machine"], {"device", "architecture", "gpu", "driver", "debug_nvcc", "release_nvcc", "system"});
  name_members(report["divergence"], {"kind", "failing", "cuda_error", "kernel", "summary", "rate"});
  for (const char* build : {"debug", "release", "reproducer_debug", "reproducer_release"})
    name_members(report[build], {"command", "output", "ending", "ptx", "sass"});
  for (const char* size : {"before", "after"}) name_members(report[size], {"tokens", "lines"});
  name_members(report["candidates"], {"proposed", "built", "run", "accepted"});
  for (json& pass : report["passes"]) name_members(pass, {"name", "tries", "successes", "tokens_gained", "seconds"});
  for (json& step : report["history"]) name_members(step, {"seconds", "tokens"});
  if (const json& finding = report["cause"].at("finding"); !finding.is_null())
    report["findings"] = json::array({finding});
  report["reproducer_takes_input"] = report["subject"] != "launch";
  return report;
}

}  // namespace

void to_json(json& stored, const Report& report) { by_name::to_json(stored, report); }

void from_json(const json& stored, Report& report) {
  report = {};
  by_name::from_json(stored.is_array() ? from_format_1(stored) : stored, report);
}

}  // namespace cushrink

#include "oracle/subjects/choose_subject.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "oracle/subjects/compilation/compilation_subject.h"
#include "oracle/subjects/isolate.h"
#include "oracle/subjects/launch_subject.h"
#include "oracle/subjects/program_subject.h"
#include "support/errors.h"

namespace cushrink {

Start choose_subject(const Examination& examination) {
  if (examination.divergence.kind == Divergence::Kind::compiler_crash) return start_with_compilation(examination);
  Start start = isolate_launch(examination);
  if (start.subject) return start;
  start.notes.emplace_back("Reducing the whole program instead, which is slower.");
  return {make_program_subject(examination), examination.source, std::move(start.notes)};
}

Start isolate_launch(const Examination& examination) { return launch::isolate(examination); }

std::unique_ptr<Subject> restore_subject(const Settings& settings, const nlohmann::json& identity) {
  const std::string name = identity.at("subject");
  if (name == "launch") return launch::restore_launch_subject(settings, identity);
  if (name == "program") return restore_program_subject(settings, identity);
  if (name == "compilation") return restore_compilation_subject(settings, identity);
  throw UsageError(fmt::format("the checkpoint is of a '{}' job, which this version cannot resume", name));
}

}  // namespace cushrink

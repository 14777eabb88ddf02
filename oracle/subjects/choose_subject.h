#pragma once

#include <memory>
#include <string>
#include <vector>

#include "oracle/interface/subject.h"
#include "oracle/run/examination.h"

namespace cushrink {

// Where a search starts.
struct Start {
  std::unique_ptr<Subject> subject;
  Source source;  // The subject accepts it.
  std::vector<std::string> notes;
};

// The cheapest subject that shows the examined fault. A note says why a launch could not be isolated.
Start choose_subject(const Examination& examination);

// Only the fast path, for another try as a whole program shrinks. Without a subject, the notes say why.
Start isolate_launch(const Examination& examination);

// The subject that gave this identity().
std::unique_ptr<Subject> restore_subject(const Settings& settings, const nlohmann::json& identity);

}  // namespace cushrink

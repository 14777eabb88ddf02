#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "oracle/examination.h"

namespace cushrink {

// A change to the source that made the builds agree.
struct Fix {
  std::string summary;
  std::string patch;           // A unified diff against the user's files.
  bool removes_fault = false;  // Otherwise it only hides it: the checker still has the finding.
};

struct Cause {
  std::string kind = "unknown";  // As in report.json.
  std::optional<Origin> where;
  std::string stage;        // "cudafe++", "nvvm", "ptxas", "host", or empty.
  std::string explanation;  // A sentence or two, for the user.
  std::string next_step;
  std::optional<Finding> finding;
  std::vector<std::string> cures;     // Flags that made the builds agree, such as "-Xptxas -O0".
  std::vector<std::string> evidence;  // Each experiment and its result, in a line.
  std::vector<Fix> fixes;
};

enum class Depth {
  verdict,  // Only the experiments that settle kind, line and stage.
  advice,   // Also the other flags, and fixes.
};

// Names the cause by experiment. On the way to advice, `on_verdict` is given the verdict as soon as it is known.
Cause diagnose(const Examination& examination, Depth depth, const std::function<void(Cause)>& on_verdict = {});

void to_json(nlohmann::json& json, const Cause& cause);
void from_json(const nlohmann::json& json, Cause& cause);

}  // namespace cushrink

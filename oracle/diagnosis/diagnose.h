#pragma once

#include <functional>
#include <future>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "oracle/interface/subject.h"
#include "oracle/run/examination.h"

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
  std::string failure;    // How the compiler fails: "crash", "hang", "refusal", or empty.
  std::string signature;  // Of that failure, without its place in the program.
};

enum class Depth {
  device,   // A verdict on a reproducer whose host code is ours, and so beyond suspicion.
  verdict,  // Only the experiments that settle kind, line and stage.
  advice,   // Also the other flags, and fixes.
};

// One launch that has the program's fault. An experiment on it needs no nvcc and no new process.
struct Specimen {
  std::shared_ptr<Subject> subject;  // Null if no launch could be isolated.
  Source source;
};

// What a reduction that goes on beside the diagnosis takes and gives.
struct Partner {
  std::function<void(Cause)> on_verdict;  // Called on the way to advice, as soon as the verdict is known.
  std::shared_future<Specimen> specimen;
};

// Names the cause by experiment.
Cause diagnose(const Examination& examination, Depth depth, const Partner& partner = {});

void to_json(nlohmann::json& json, const Cause& cause);
void from_json(const nlohmann::json& json, Cause& cause);

}  // namespace cushrink

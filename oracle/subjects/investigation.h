#pragma once

#include "oracle/run/stages/failed_build.h"
#include "oracle/subjects/cuda_subject.h"
#include "oracle/subjects/isolate.h"

namespace cushrink {

// An examined program with its fault, if it has one. Diagnosis and search both start from it, and neither changes it.
struct Case {
  Examination examination;
  Fault fault;                   // Of the launch if there is one, and otherwise of the program.
  std::optional<Repair> repair;  // Of the examined source.
  std::optional<launch::Isolated> launch;
  std::optional<compilation::Identity> failed_build;

  bool has_fault() const { return examination.has_fault(); }
};

// Told what the investigation is waiting for.
using OnStep = std::function<void(const std::string&)>;

// Checks the kernels that the examination did not get to, finds a launch that has the fault on its own, and learns the
// fault. A difference that is the host's business becomes a note. `wanted` is the line of the finding to keep, and
// UsageError is thrown if it has none. It starts its own workers if it is given none. `scouted` are launches
// that need not be recorded again.
Case investigate(Examination examination, const std::optional<Origin>& wanted = {}, const OnStep& on_step = {},
                 std::shared_ptr<launch::LaunchWorkers> workers = nullptr,
                 std::map<std::uint64_t, Launch> scouted = {});

// Whether a finding is one that the user asks about, and so grave that no other need be looked for.
std::function<bool(const Finding&)> settles(const Settings& settings, const std::optional<Origin>& wanted);

struct LaunchCase {
  std::optional<Case> found;
  std::string doubt;  // Why the checker did not see all of a launch in which nothing was found.
};

// For a launch that was recorded from a program which we cannot build.
LaunchCase investigate_launch(const Source& unit, const Settings& settings, Launch recorded,
                              const std::shared_ptr<launch::LaunchWorkers>& workers);

// The cheapest subject that shows the fault.
Start start_of(const Case& investigated);

// The subject that gave this identity().
std::shared_ptr<CudaSubject> restore_subject(const Settings& settings, const nlohmann::json& identity);

// The two builds of the examined program, as the user runs them.
Builds builds_of(const Examination& examination, Testbed& program);

}  // namespace cushrink

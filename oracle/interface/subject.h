#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "source/profile.h"
#include "source/source.h"

namespace cushrink {

class Syntax;

struct Verdict {
  // How far the candidate got.
  enum class Kind {
    not_built,
    no_fault,
    other_fault,  // It fails, but a guard says that this is not the user's bug.
    same_fault,
    inconclusive,  // A compiler or a worker died, or the emulator gave up. Another try may tell.
  };

  Kind kind = Kind::not_built;
  std::string reason;

  bool interesting() const { return kind == Kind::same_fault; }
};

// Decides whether a candidate still has the original's fault. Every member may be called from many threads at once.
// A rejection is a verdict. A broken machine is an EnvironmentError.
class Subject {
 public:
  virtual ~Subject() = default;

  // "launch", "program", "compilation" or "script".
  virtual std::string name() const = 0;
  virtual Verdict judge(const Source& candidate) = 0;

  // The slow guards, for a candidate that `judge` accepted. The search goes on beside them, and goes back to the last
  // guarded program if they object. Only a guarded program is saved.
  virtual Verdict guard(const Source& /*candidate*/) { return {Verdict::Kind::same_fault}; }
  // Says that a candidate which `guard` has just passed is now the best, and that the search goes on from it. Quick.
  virtual void settle_on(const Source& /*best*/) {}
  // For the report: one phrase for each guard in force.
  virtual std::vector<std::string> guards() const { return {}; }

  virtual std::optional<Profile> profile(const Source& /*candidate*/, const Syntax& /*syntax*/) { return {}; }

  // The fault's identity, from which restore_subject makes this subject again.
  virtual nlohmann::json identity() const = 0;
};

}  // namespace cushrink

#pragma once

#include "oracle/diagnosis/diagnose.h"
#include "support/parallel.h"

namespace cushrink {

// Names the cause beside the search. For one thread at a time.
class Diagnosis {
 public:
  // `so_far` stands until `diagnose` is done.
  Diagnosis(Cause so_far, std::function<Cause()> diagnose);

  bool is_done() const { return task_.is_done(); }
  // The best so far, and whether that is the last word.
  std::pair<Cause, bool> cause() const;
  // Throws Stopped and EnvironmentError.
  const Cause& wait() const { return task_.get(); }

 private:
  Cause so_far_;
  Task<Cause> task_;
};

}  // namespace cushrink

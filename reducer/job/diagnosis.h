#pragma once

#include <future>
#include <mutex>

#include "oracle/diagnosis/diagnose.h"

namespace cushrink {

// What an examination shows with no further experiment.
Cause first_guess(const Examination& examination);

// Names the cause on a thread of its own: first the verdict, so that an early stop has one, then the advice.
class Diagnosis {
 public:
  explicit Diagnosis(Examination examination, std::shared_future<Specimen> specimen = {});

  // The best so far.
  Cause cause() const;
  bool is_final() const;
  // Throws Stopped and EnvironmentError.
  void wait() const { done_.get(); }

 private:
  mutable std::mutex mutex_;
  Cause cause_;
  bool final_ = false;
  std::shared_future<void> done_;
};

}  // namespace cushrink

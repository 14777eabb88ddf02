#include "reducer/job/diagnosis.h"

#include "reducer/search/retry.h"

namespace cushrink {

Diagnosis::Diagnosis(Cause so_far, std::function<Cause()> diagnose)
    : so_far_(std::move(so_far)),
      task_([diagnose = std::move(diagnose)] { return with_retries(first_retry_pause, diagnose); }) {}

std::pair<Cause, bool> Diagnosis::cause() const {
  try {
    return is_done() ? std::pair(wait(), true) : std::pair(so_far_, false);
  } catch (const std::runtime_error&) {
    return {so_far_, false};
  }
}

}  // namespace cushrink

#include "reducer/job/diagnosis.h"

#include "reducer/search/retry.h"

namespace cushrink {

Cause first_guess(const Examination& examination) {
  if (examination.divergence.kind == Divergence::Kind::compiler_crash) return {.kind = "compiler-crash"};
  if (examination.findings.empty()) return {};
  const Finding& finding = examination.findings.front();
  return {.kind = std::string(name(finding.kind)),
          .where = finding.access.origin,
          .explanation = finding.message,
          .finding = finding};
}

Diagnosis::Diagnosis(Examination examination, std::shared_future<Specimen> specimen)
    : cause_(first_guess(examination)) {
  done_ = std::async(std::launch::async, [this, examination = std::move(examination), specimen = std::move(specimen)] {
    const auto keep = [this](Cause cause, bool is_final) {
      const std::lock_guard lock(mutex_);
      cause_ = std::move(cause);
      final_ = is_final;
    };
    const auto keep_verdict = [&](Cause verdict) { keep(std::move(verdict), false); };
    keep(
        with_retries(first_retry_pause, [&] { return diagnose(examination, Depth::advice, {keep_verdict, specimen}); }),
        true);
  });
}

Cause Diagnosis::cause() const {
  const std::lock_guard lock(mutex_);
  return cause_;
}

bool Diagnosis::is_final() const {
  const std::lock_guard lock(mutex_);
  return final_;
}

}  // namespace cushrink

#pragma once

#include <memory>

#include "oracle/launch/kernel_code.h"
#include "oracle/launch/outcomes.h"

namespace cushrink::launch {

struct LaunchLimits {
  std::uint64_t budget = 0;  // Warp instructions.
  bool fits = false;         // The original ends within the budget, so that a run which does not is a hang.
  double gpu_seconds = 60;
};

// One kernel on one launch, in the warm workers.
class LaunchTestbed final : public Testbed {
 public:
  LaunchTestbed(std::shared_ptr<KernelCode> code, TypedLaunch launch, LaunchLimits limits);

  // Sets the limits from the builds' runs, starting from the given budget. The sound build runs first, and tells how
  // long the other may take. For before any other run.
  void calibrate(Side sound, bool on_gpu_too);

  const Settings& settings() const override { return code_->workers().settings(); }
  const Source& source() const override { return code_->source(); }
  const std::optional<Source>& twin() const override { return code_->twin(); }
  bool is_whole_program() const override { return false; }
  Built built(const Way& way) override;
  Checked check(const Way& way) override;
  std::optional<Divergence> compare(const Way& reference, const Way& other) override;
  std::optional<std::vector<Finding>> sanitize() override { return {}; }

  const std::shared_ptr<KernelCode>& code() const { return code_; }
  const TypedLaunch& launch() const { return launch_; }
  const LaunchLimits& limits() const { return limits_; }
  // The emulator gives the same answer every time, so each of its runs is made once.
  std::shared_ptr<const Outcome> run(const Way& way);

 private:
  Outcome run_anew(const Way& way);

  std::shared_ptr<KernelCode> code_;
  TypedLaunch launch_;
  LaunchLimits limits_;
  Memo<std::string, std::shared_ptr<const Outcome>> emulated_;
};

void to_json(nlohmann::json& stored, const LaunchLimits& record);
void from_json(const nlohmann::json& stored, LaunchLimits& record);

}  // namespace cushrink::launch

#pragma once

#include <memory>
#include <string>

#include "oracle/subjects/launch_subject.h"

namespace cushrink::launch {

inline Settings settings_for(DeviceChoice device) { return resolve({.device = device, .jobs = 2}); }

// The launch subject of a candidate that is written by hand.
class FastPath {
 public:
  explicit FastPath(const std::string& text, const Settings& settings = settings_for(DeviceChoice::emulator))
      : workers(std::make_shared<LaunchWorkers>(settings)), original(text, "user.cu") {
    const Staged staged = stage_candidate(*workers, Compiler::minimal_nvrtc, original);
    if (!staged.launch.refusal.empty()) throw std::runtime_error(staged.launch.refusal);
    LaunchTestbed testbed(staged.code, staged.launch, {.budget = 10'000'000});
    testbed.calibrate(Side::debug, settings.on_gpu());
    const Learnt learnt = learn(testbed, check_every_view(testbed), {});
    fault = learnt.fault;
    if (fault.carries_repair) original = repaired(original, *learnt.repair);
    subject = make_launch_subject(workers, {fault, Compiler::minimal_nvrtc, testbed.limits()});
  }

  Source with(const std::string& old_text, const std::string& new_text) const {
    const auto at = static_cast<std::uint32_t>(original.text().find(old_text));
    return original.apply(Edit::replace({at, at + static_cast<std::uint32_t>(old_text.size())}, new_text));
  }

  // "accepted", or why not.
  std::string verdict_on(const Source& candidate) const {
    Verdict verdict = subject->judge(candidate);
    if (verdict.interesting()) verdict = subject->guard(candidate);
    return verdict.interesting() ? "accepted" : verdict.reason;
  }
  std::string verdict_on(const std::string& old_text, const std::string& new_text) const {
    return verdict_on(with(old_text, new_text));
  }

  std::shared_ptr<LaunchWorkers> workers;
  Source original;  // With the repair, if the fault carries one.
  Fault fault;
  std::shared_ptr<CudaSubject> subject;
};

}  // namespace cushrink::launch

#pragma once

#include <memory>
#include <string>

#include "oracle/launch/staged.h"
#include "oracle/subjects/launch_subject.h"

namespace cushrink::launch {

inline Settings settings_for(DeviceChoice device) { return resolve({.device = device, .jobs = 2}); }

// The launch subject of a candidate that is written by hand.
class FastPath {
 public:
  explicit FastPath(const std::string& text, const Settings& settings = settings_for(DeviceChoice::emulator))
      : workers(std::make_shared<LaunchWorkers>(settings)), original(text, "user.cu") {
    Staged staged(*workers, Compiler::minimal_nvrtc, original, read_harness(text).value());
    if (!staged.launch.refusal.empty()) throw std::runtime_error(staged.launch.refusal);
    identity = learn(*workers, staged.code, staged.launch, {});
    subject = make_launch_subject(workers, identity);
  }

  Source with(const std::string& old_text, const std::string& new_text) const {
    const auto at = static_cast<std::uint32_t>(original.text().find(old_text));
    return original.apply(Edit::replace({at, at + static_cast<std::uint32_t>(old_text.size())}, new_text));
  }

  // "accepted", or why not.
  std::string verdict_on(const Source& candidate) const {
    Verdict verdict = subject->judge(candidate);
    if (verdict.interesting()) verdict = subject->guard(candidate);
    if (verdict.kind == Verdict::Kind::no_fault) return "no fault";
    return verdict.interesting() ? "accepted" : verdict.reason;
  }
  std::string verdict_on(const std::string& old_text, const std::string& new_text) const {
    return verdict_on(with(old_text, new_text));
  }

  std::shared_ptr<LaunchWorkers> workers;
  Source original;
  Identity identity;
  std::unique_ptr<Subject> subject;
};

}  // namespace cushrink::launch

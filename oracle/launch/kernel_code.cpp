#include "oracle/launch/kernel_code.h"

#include "program/sanitize.h"

namespace cushrink::launch {

KernelCode::KernelCode(Rig& rig, Compiler compiler, Source source, std::string kernel)
    : rig_(rig), compiler_(compiler), source_(std::move(source)), kernel_(std::move(kernel)) {}

KernelCode::KernelCode(Rig& rig, Compiler compiler, Source source, const Harness& harness)
    : rig_(rig), compiler_(compiler), source_(std::move(source)), kernel_(harness.kernel), harness_(harness) {}

const Code& KernelCode::get(const Build& build) { return find(build); }

const Code& KernelCode::sanitized() { return find(std::nullopt); }

const Code& KernelCode::find(const Key& key) {
  std::unique_lock lock(mutex_);
  std::shared_future<Code>& build = builds_[key];
  if (!build.valid()) build = std::async(std::launch::deferred, [this, key] { return make(key); });
  const std::shared_future<Code> awaited = build;
  lock.unlock();
  awaited.wait();
  return build.get();
}

Code KernelCode::make(const Key& key) const {
  const std::string& text = source_.text();
  if (!key) {
    // Clang reads the real `main` too, and refuses one that only a kernel could run.
    const auto ptx = compile_sanitized(harness_ ? text : with_use_of(kernel_, text), kFileName,
                                       dialect_of(rig_.settings(), Side::debug));
    return {.built = ptx.has_value(), .ptx = ptx.value_or("")};
  }
  if (!harness_) return rig_.compile(compiler_, text, kernel_, *key);
  return rig_.compile(compiler_, *key == Build{} ? harness_->staged : text.substr(0, harness_->main_begin), kernel_,
                      *key);
}

}  // namespace cushrink::launch

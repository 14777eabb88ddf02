#include "oracle/launch/kernel_code.h"

#include "source/sanitize.h"

namespace cushrink::launch {

KernelCode::KernelCode(LaunchWorkers& workers, Compiler compiler, Source source, std::string kernel)
    : workers_(workers), compiler_(compiler), source_(std::move(source)), kernel_(std::move(kernel)) {}

KernelCode::KernelCode(LaunchWorkers& workers, Compiler compiler, Source source, const Harness& harness)
    : workers_(workers), compiler_(compiler), source_(std::move(source)), kernel_(harness.kernel), harness_(harness) {}

const Code& KernelCode::get(const Build& build) {
  return builds_.get(build, [&] { return compile(build); });
}

const Code& KernelCode::sanitized() {
  return builds_.get(std::nullopt, [&] { return compile_with_checks(); });
}

KernelCode::Building KernelCode::begin(const std::vector<Build>& builds, bool with_sanitized) {
  Building building;
  for (const Build& build : builds) building.push_back(std::async(std::launch::async, [this, build] { get(build); }));
  if (with_sanitized) building.push_back(std::async(std::launch::async, [this] { sanitized(); }));
  return building;
}

Code KernelCode::compile(const Build& build) const {
  const std::string& text = source_.text();
  if (!harness_) return workers_.compile(compiler_, text, kernel_, build);
  return workers_.compile(compiler_, build == Build{} ? harness_->staged : text.substr(0, harness_->main_begin),
                          kernel_, build);
}

Code KernelCode::compile_with_checks() const {
  // Clang reads the real `main` too, and refuses one that only a kernel could run.
  const std::string& text = source_.text();
  const auto ptx = compile_sanitized(harness_ ? text : with_use_of(kernel_, text), candidate_file_name,
                                     dialect_of(workers_.settings(), Side::debug));
  return {.built = ptx.has_value(), .ptx = ptx.value_or("")};
}

}  // namespace cushrink::launch

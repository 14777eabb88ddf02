#include "oracle/launch/kernel_code.h"

#include "source/clang_builds.h"

namespace cushrink::launch {

KernelCode::KernelCode(LaunchWorkers& workers, Compiler compiler, const Source& text, std::string kernel)
    : workers_(workers),
      compiler_(compiler),
      source_(text.undo()),
      twin_(text.can_undo() ? std::optional(text) : std::nullopt),
      kernel_(std::move(kernel)) {}

KernelCode::KernelCode(LaunchWorkers& workers, Compiler compiler, const Source& text, const Harness& harness)
    : KernelCode(workers, compiler, text, harness.kernel) {
  harness_ = harness;
}

const Code& KernelCode::get(const Way& way) {
  Build build{way.side, (way.assembled || way.on_gpu) && !way.unlimited, way.flags, way.removed_flags};
  if (way.checked && way.side == Side::release) build.flags.emplace_back("-lineinfo");
  return builds_.get({way.build_key(), build}, [&] {
    if (!way.source || (twin_ && way.source->text() == twin_->text())) {
      const std::lock_guard lock(mutex_);
      built_ways_.push_back(way);
    }
    return way.by_clang ? compile_by_clang(way) : compile(way.source, build);
  });
}

std::vector<Task<void>> KernelCode::build_like(KernelCode& model) {
  const std::lock_guard lock(model.mutex_);
  std::vector<Task<void>> builds;
  for (Way way : model.built_ways_) {
    if (way.source) way.source = twin_;
    builds.push_back(start([this, way] { get(way); }));
  }
  return builds;
}

Code KernelCode::compile(const std::optional<Source>& other_source, const Build& build) const {
  const std::string& text = (other_source ? *other_source : source_).text();
  if (!harness_) return workers_.compile(compiler_, text, kernel_, build);
  if (!other_source && build == Build{}) return workers_.compile(compiler_, harness_->staged, kernel_, build);
  const std::optional<Harness> harness = other_source ? read_harness(text) : harness_;
  return harness ? workers_.compile(compiler_, text.substr(0, harness->main_begin), kernel_, build) : Code{};
}

Code KernelCode::compile_by_clang(const Way& way) const {
  // Clang reads the real `main` too, and refuses one that only a kernel could run.
  const std::string& text = (way.source ? *way.source : source_).text();
  const auto ptx = compile_sanitized(harness_ ? text : with_use_of(kernel_, text), candidate_file_name,
                                     dialect_of(workers_.settings(), Side::debug));
  return {.built = ptx.has_value(), .ptx = ptx.value_or("")};
}

}  // namespace cushrink::launch

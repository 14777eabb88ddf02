// Changes to the freedom that the compiler has with floating point.

#include <fmt/format.h>

#include <algorithm>

#include "oracle/fault/changes.h"
#include "oracle/toolchain/nvcc_options.h"
#include "support/text.h"

namespace cushrink::changes {
namespace {

// For functions that the host compiles too.
constexpr const char* unfused_definition = R"(__host__ __device__ inline {0} unfused_{0}({0} a, {0} b) {{
#ifdef __CUDA_ARCH__
  return {1}(a, b);
#else
  return a * b;
#endif
}}
)";

bool is_float_product(const Node& node) {
  const bool multiplies = (node.is(Kind::binary) && node.name == "*") ||
                          (node.is(Kind::assignment) && node.name == "*=" && node.usage == Usage::discarded);
  if (!multiplies || node.type.kind != Type::Kind::floating || !node.value.empty()) return false;
  const Node* function = node.enclosing_function();
  const Node* left = node.child(Role::left);
  return node.flags.on_device && !node.flags.is_overloaded && !node.flags.needs_constant && function &&
         !function->flags.is_constexpr && left && node.child(Role::right) &&
         (node.is(Kind::binary) || !left->flags.has_effects);
}

bool debug_may_fuse(const Settings& settings) {
  return !has_flag(nvcc_flags(settings, Side::debug), {"--device-debug"});
}

Change without_fusing(const Settings& settings) {
  Change change;
  change.flags.release = {"-fmad=false"};
  if (debug_may_fuse(settings)) change.flags.debug = change.flags.release;
  return change;
}

}  // namespace

// A product that is rounded by an intrinsic is never fused.
Remedy round_products(const Syntax& syntax, const Settings& settings) {
  Remedy remedy{.fix = "Round the products with __fmul_rn or __dmul_rn", .release_only = !debug_may_fuse(settings)};
  for (const Node& node : syntax.nodes()) {
    if (!is_float_product(node)) continue;
    const std::string type = node.type.size == sizeof(float) ? "float" : "double";
    std::string function = fmt::format("__{}mul_rn", type.front());
    if (node.flags.on_host) {
      const std::string definition = fmt::format(unfused_definition, type, function);
      if (remedy.prelude.find(definition) == std::string::npos) remedy.prelude += definition;
      function = "unfused_" + type;
    }
    const Range left = node.child(Role::left)->range;
    const Range right = node.child(Role::right)->range;
    const Snippet target = node.is(Kind::assignment) ? Snippet(left) + " = " : Snippet();
    remedy.sites.push_back({left.begin, Edit::insert(left.begin, target + (function + "(")) +
                                            Edit::replace({left.end, right.begin}, ", ") +
                                            Edit::insert(right.end, ")")});
  }
  return remedy;
}

std::optional<Change> no_contraction(const Builds& builds) {
  const auto may_fuse = [&](const Way& way) {
    return contains_any(builds.testbed.built(way).ptx, {"fma.rn.", "mul.f", "mul.ftz.f", "mul.bf16"});
  };
  if (!may_fuse(builds.ways.release) && !may_fuse(builds.ways.debug)) return {};
  return without_fusing(builds.testbed.settings());
}

std::optional<Change> no_fast_math(const Builds& builds) {
  const Settings& settings = builds.testbed.settings();
  Change change = without_fusing(settings);
  for (const char* flag : {"--use_fast_math", "--ftz=true", "--prec-div=false", "--prec-sqrt=false"}) {
    if (has_flag(nvcc_flags(settings, Side::debug), {flag}) || has_flag(nvcc_flags(settings, Side::release), {flag}))
      change.removed_flags.emplace_back(flag);
  }
  return change.removed_flags.empty() ? std::nullopt : std::optional(std::move(change));
}

}  // namespace cushrink::changes

// Hypotheses about the freedom that the compiler has with floating point.

#include <fmt/format.h>

#include <algorithm>

#include "oracle/diagnosis/hypotheses.h"

namespace cushrink::cause {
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

bool may_fuse(const Behaviour& build) {
  const auto words = {"fma.rn.", "mul.f", "mul.ftz.f", "mul.bf16"};
  return std::ranges::any_of(words, [&](const char* word) { return build.ptx.find(word) != std::string::npos; });
}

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

// A product that is rounded by an intrinsic is never fused.
Remedy round_products(const Syntax& syntax) {
  Remedy remedy{.label = "With each product rounded", .fix = "Round the products with __fmul_rn or __dmul_rn"};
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

bool debug_may_fuse(const Lab& lab) { return !has_flag(lab.settings, Side::debug, {"-G", "--device-debug"}); }

Probe without_fusing(const Lab& lab) {
  Probe probe = with_flags("-fmad=false");
  if (debug_may_fuse(lab)) probe.experiment.debug_flags = probe.experiment.release_flags;
  return probe;
}

}  // namespace

std::optional<Hypothesis> contraction(Lab& lab) {
  if (!may_fuse(lab.examination.release) && !may_fuse(lab.examination.debug)) return {};
  return Hypothesis{
      {.kind = "fp-contraction",
       .explanation = "The optimised build fuses a multiplication and an addition into one operation, which rounds "
                      "once and not twice. That is legal: neither build is wrong, and the program is sensitive to "
                      "rounding.",
       .next_step = "Allow for rounding here, round the product with __fmul_rn, or build with -fmad=false. "
                    "--tolerance looks past rounding for another difference.",
       .cures = {"-fmad=false"}},
      without_fusing(lab),
      [&lab](Cause& cause) {
        if (!lab.syntax()) return;
        Remedy remedy = round_products(*lab.syntax());
        remedy.release_only = !debug_may_fuse(lab);
        locate(lab, std::move(remedy), false, cause);
      }};
}

std::optional<Hypothesis> fast_math(Lab& lab) {
  Probe probe = without_fusing(lab);
  std::vector<std::string>& loose = probe.experiment.removed_flags;
  for (const Side side : {Side::debug, Side::release}) {
    for (const std::string& flag : nvcc_flags(lab.settings, side)) {
      const auto endings = {"-use_fast_math", "-ftz=true", "-prec-div=false", "-prec-sqrt=false"};
      const bool is_loose = std::ranges::any_of(endings, [&](const char* ending) { return flag.ends_with(ending); });
      if (is_loose && std::ranges::count(loose, flag) == 0) loose.push_back(flag);
    }
  }
  if (loose.empty()) return {};
  const std::string flags = shell_join(loose);
  probe.label += " and without " + flags;
  return Hypothesis{{.kind = "fast-math",
                     .explanation = flags + " lets the compiler flush tiny values to zero, or approximate divisions, "
                                            "roots and other functions. That is legal, and the result depends on it.",
                     .next_step = "Build without " + flags + ", and use fast intrinsics only where they are safe."},
                    std::move(probe)};
}

}  // namespace cushrink::cause

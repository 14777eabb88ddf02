#include "oracle/subjects/compilation/shortcuts.h"

#include <algorithm>
#include <memory>

#include "oracle/launch/workers.h"
#include "oracle/subjects/compilation/pruned_headers.h"

namespace cushrink::compilation {
namespace {

Route way_along(Plan plan, const Identity& identity) {
  return [plan = std::move(plan), limit = Seconds(identity.time_limit)](const std::string& text) {
    return follow(plan, text, limit).failure;
  };
}

Plan real_plan(const Settings& settings, const Identity& identity) {
  Plan plan = plan_for(settings, identity.side, identity.extent, identity.file_name);
  plan.steps.resize(std::min(plan.steps.size(), identity.steps));
  return plan;
}

// Leaves out the host side. It has no steps if the failing stage is not on the device side.
Plan device_plan(const Settings& settings, const Identity& identity) {
  Plan plan = plan_for(settings, identity.side, Extent::device, identity.file_name);
  while (!plan.steps.empty() && plan.steps.back().stage != identity.failure.stage) plan.steps.pop_back();
  return plan;
}

// nvcc puts 100,000 words of cuda_runtime.h before every file. This keeps only CUDA's keywords.
Plan without_runtime_header(Plan plan) {
  for (Step& step : plan.steps) {
    if (const std::size_t at = step.line.find(runtime_header); at != std::string::npos) {
      step.line.replace(at, runtime_header.size(),
                        "-D__CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__ -include crt/host_defines.h");
    }
  }
  return plan;
}

// NVRTC makes PTX ten times sooner than nvcc's stages, from a program that has no host code left.
std::optional<Route> through_nvrtc(Settings settings, const Identity& identity) {
  settings.device = DeviceChoice::emulator;
  const auto workers = std::make_shared<launch::LaunchWorkers>(settings);
  Plan assembly = plan_for(settings, identity.side, Extent::device, "program.ptx");
  if (!workers->has_nvrtc() || assembly.steps.empty()) return {};
  return [workers, side = identity.side, assemble = way_along(std::move(assembly), identity)](const std::string& text) {
    const launch::Code code = workers->compile(launch::Compiler::nvrtc, text, "", {side});
    return code.built ? assemble(code.ptx) : CompilerFailure{CompilerFailure::Kind::refusal, "nvvm", code.log};
  };
}

}  // namespace

Route real_way(const Settings& settings, const Identity& identity) {
  return way_along(real_plan(settings, identity), identity);
}

std::vector<Shortcut> shortcuts(const Settings& settings, const Identity& identity) {
  std::vector<Shortcut> ways;
  if (!identity.file_name.ends_with(".cu")) return ways;
  const auto add = [&](const Route& way) { ways.emplace_back([way](const std::string& /*model*/) { return way; }); };
  const Plan real = real_plan(settings, identity);
  const Plan device = device_plan(settings, identity);
  for (const ImpliedNames implied : {ImpliedNames::of_cuda, ImpliedNames::of_cxx_too}) {
    if (identity.failure.stage != "cudafe++") break;
    ways.emplace_back([real, implied, limit = Seconds(identity.time_limit)](const std::string& model) {
      return past_unused_declarations(real, limit, model, implied);
    });
  }
  if (identity.failure.stage != "ptxas") {
    add(way_along(without_runtime_header(device.steps.empty() ? real : device), identity));
  } else if (const std::optional<Route> way = through_nvrtc(settings, identity)) {
    add(*way);
  }
  if (!device.steps.empty()) add(way_along(device, identity));
  return ways;
}

}  // namespace cushrink::compilation

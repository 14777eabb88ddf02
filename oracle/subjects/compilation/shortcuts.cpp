#include "oracle/subjects/compilation/shortcuts.h"

#include <algorithm>
#include <memory>

#include "oracle/launch/workers.h"
#include "oracle/subjects/compilation/pruned_headers.h"
#include "support/files.h"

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
  constexpr std::string_view header = "-include \"cuda_runtime.h\"";
  for (Step& step : plan.steps) {
    if (const std::size_t at = step.line.find(header); at != std::string::npos) {
      step.line.replace(at, header.size(), "-D__CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__ -include crt/host_defines.h");
    }
  }
  return plan;
}

// The front end spends most of its time on declarations that the program never uses.
Route past_unused_declarations(Plan plan, const Identity& identity) {
  return [plan = std::move(plan),
          limit = Seconds(identity.time_limit)](const std::string& text) -> std::optional<CompilerFailure> {
    const ScratchFolder folder;
    write_file(folder / plan.file_name, text);
    for (const Step& step : plan.steps) {
      const ProcessResult result = plan.run_step(step, folder.path(), limit);
      if (!result.succeeded()) return CompilerFailure::of(step.stage, result);
      if (step.stage != "preprocessor") continue;
      const fs::path output = folder / shell_split(step.line).back();
      write_file(output, with_pruned_headers(read_file(output), plan.file_name));
    }
    return {};
  };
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

std::vector<Route> shortcuts(const Settings& settings, const Identity& identity) {
  std::vector<Route> ways;
  if (!identity.file_name.ends_with(".cu")) return ways;
  const Plan device = device_plan(settings, identity);
  if (identity.failure.stage == "ptxas") {
    if (std::optional<Route> way = through_nvrtc(settings, identity)) ways.push_back(std::move(*way));
  } else {
    ways.push_back(
        way_along(without_runtime_header(device.steps.empty() ? real_plan(settings, identity) : device), identity));
  }
  if (identity.failure.stage == "cudafe++")
    ways.push_back(past_unused_declarations(real_plan(settings, identity), identity));
  if (!device.steps.empty()) ways.push_back(way_along(device, identity));
  return ways;
}

}  // namespace cushrink::compilation

#include "oracle/run/stages/route.h"

#include "oracle/toolchain/nvcc_options.h"
#include "support/files.h"

namespace cushrink::compilation {

Plan plan_for(const Settings& settings, Side side, Extent extent, const std::string& file_name) {
  std::vector<std::string> flags = (extent == Extent::device ? device_code_flags : nvcc_flags)(settings, side);
  if (extent != Extent::program) {
    flags = without_flags(flags, {"--compile", "--cubin"});
    flags.emplace_back(extent == Extent::device ? "-cubin" : "-c");
  }
  return Plan::of(settings.build(side).nvcc, flags, file_name);
}

Ending follow(const Plan& plan, const std::string& text, Seconds time_limit) {
  const ScratchFolder folder;
  write_file(folder / plan.file_name, text);
  Ending ending;
  for (const Step& step : plan.steps) {
    const ProcessResult result = plan.run_step(step, folder.path(), time_limit);
    ++ending.steps;
    ending.time += result.time;
    if (result.succeeded()) continue;
    ending.failure = CompilerFailure::of(step.stage, result);
    break;
  }
  return ending;
}

}  // namespace cushrink::compilation

#include "oracle/toolchain/gpu_stand_in.h"

#include <cstdlib>

#include "support/errors.h"
#include "support/files.h"
#include "support/process.h"

namespace cushrink {
namespace {

const char* stand_in() { return std::getenv("CUSHRINK_GPU_STAND_IN"); }

}  // namespace

bool has_gpu_stand_in() { return stand_in() != nullptr; }

std::string assembled_by_stand_in(const std::string& ptx, const std::vector<std::string>& flags) {
  const ScratchFolder folder;
  write_file(folder / "program.ptx", ptx);
  Command command{.arguments = {stand_in(), folder / "program.ptx"}};
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
  const ProcessResult result = run(command);
  if (!result.succeeded()) throw EnvironmentError("the GPU's stand-in failed: " + result.err);
  return result.out;
}

}  // namespace cushrink

#include "cli/doctor.h"

#include <fmt/format.h>

#include "oracle/run/examination.h"
#include "oracle/toolchain/toolkit.h"
#include "report/text.h"
#include "source/clang_builds.h"
#include "source/format.h"
#include "support/confinement.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/installation.h"

namespace cushrink {
namespace {

constexpr const char* trial_program = R"(#include <cstdio>
__global__ void answer(int* out) { *out = 42; }
int main() {
  int *device, host = 0;
  cudaMalloc(&device, sizeof host);
  answer<<<1, 1>>>(device);
  cudaError_t status = cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost);
  printf("%d %s\n", host, cudaGetErrorString(status));
}
)";

void say(std::string_view state, std::string_view part, std::string_view text) {
  fmt::print("{:<9}{:<19}{}\n", state, part, printable(text));
  std::fflush(stdout);
}

// A part without which nothing works. `look` says what it found, or throws.
template <typename Look>
bool required(std::string_view part, Look look) {
  try {
    say("ok", part, look());
    return true;
  } catch (const Stopped&) {
    throw;
  } catch (const std::runtime_error& error) {
    say("PROBLEM", part, error.what());
    return false;
  }
}

void optional(std::string_view part, const std::optional<fs::path>& found, std::string_view without) {
  say(found ? "ok" : "missing", part, found ? found->string() : without);
}

std::optional<fs::path> nvrtc_of(const Toolkit& cuda) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(cuda.library_folder, ignored)) {
    if (entry.path().filename().string().starts_with("libnvrtc.so")) return entry.path();
  }
  return {};
}

std::string try_clang() {
  if (format("int   x ;\n") != "int x;\n") {
    throw EnvironmentError(fmt::format("the worker in {} does not answer. Install again.", private_folder().string()));
  }
  return private_folder() / "cushrink-clang";
}

std::string try_headers(const Toolkit& cuda) {
  if (!compile_sanitized(trial_program, "trial.cu", cuda.dialect())) {
    throw EnvironmentError(
        "Clang cannot compile a trial program with this toolkit's headers. Set CUSHRINK_CLANG_ERRORS to a file to see "
        "why.");
  }
  return cuda.include_folder;
}

std::string try_device(const fs::path& nvcc, DeviceChoice device) {
  const Settings settings = resolve({.device = device, .debug = {nvcc, {"-G"}}, .release = {nvcc, {"-O3"}}, .jobs = 2});
  const Behaviour release = examine(Source(trial_program, "trial.cu"), settings).release;
  if (!release.output.starts_with("42 ")) {
    throw EnvironmentError(
        fmt::format("a trial program gives a wrong result ({}): {}", release.ending, release.output));
  }
  return "a trial program builds and runs";
}

bool look_at_gpus(const fs::path& nvcc) {
  if (gpus().empty()) {
    say("missing", "GPU", "programs run on the emulator, which cannot see a miscompile in ptxas");
    return true;
  }
  for (const Gpu& gpu : gpus())
    say("ok", "GPU",
        fmt::format("{}, {}, driver {}{}", gpu.name, gpu.architecture, gpu.driver,
                    gpu.is_exclusive ? ", in exclusive-process mode: runs take turns" : ""));
  const bool builds_for_it = required("architecture", [&] {
    std::string built = toolkit(nvcc).architecture_for(gpus().front());
    if (built == gpus().front().architecture) return built;
    return built +
           ", as the GPU is newer than the toolkit. The driver may compile the PTX, and not the toolkit's ptxas.";
  });
  return builds_for_it && required("running on the GPU", [&] { return try_device(nvcc, DeviceChoice::gpu); });
}

bool look_at_toolkit(const fs::path& nvcc) {
  const bool has_nvcc = required("nvcc", [&] {
    toolkit(nvcc).require_supported();
    return toolkit(nvcc).version + " at " + toolkit(nvcc).nvcc.string();
  });
  if (!has_nvcc) return false;
  const Toolkit& cuda = toolkit(nvcc);
  optional("NVRTC", nvrtc_of(cuda), "reductions are several times slower. Install cuda-nvrtc.");
  optional("compute-sanitizer", cuda.tool("compute-sanitizer"),
           "one guard fewer on a GPU. Install cuda-sanitizer-api.");
  optional("cuobjdump", cuda.tool("cuobjdump"), "reports show no SASS. Install cuda-cuobjdump.");
  const bool has_headers = required("CUDA's headers", [&] { return try_headers(cuda); });
  const bool emulates = required("emulator", [&] { return try_device(nvcc, DeviceChoice::emulator); });
  return look_at_gpus(nvcc) && has_headers && emulates;
}

}  // namespace

ExitCode doctor(const fs::path& nvcc) {
  say("ok", "cushrink",
      fmt::format("{} at {}, {}", version(), this_program().string(), counted(usable_cores(), "core")));
  const bool has_clang = required("Clang 22", try_clang);
  const bool has_toolkit = look_at_toolkit(nvcc);
  optional("addr2line", find_program("addr2line"), "stream races name no lines of the host. Install binutils.");
  optional("CMake", find_program("cmake"), "needed only to read a CMake project");
  optional("Slurm", find_program("sbatch"), "needed only for --slurm");
  say(can_confine_writes() ? "ok" : "missing", "Landlock",
      can_confine_writes() ? "candidates can write only in their scratch folders"
                           : "candidates can write wherever you can. It comes with Linux 5.13.");
  fmt::print("\n{}\n",
             has_clang && has_toolkit ? "cushrink is ready." : "cushrink cannot work until each PROBLEM is solved.");
  return has_clang && has_toolkit ? ExitCode::success : ExitCode::environment;
}

}  // namespace cushrink

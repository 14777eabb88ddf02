#include "oracle/launch/workers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "oracle/toolchain/exclusive_gpu.h"
#include "oracle/toolchain/gpu_stand_in.h"
#include "oracle/toolchain/nvcc_options.h"
#include "oracle/toolchain/nvrtc_options.h"
#include "oracle/toolchain/toolkit.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/installation.h"

namespace cushrink::launch {
namespace {

constexpr Seconds cpu_time_limit{300};
constexpr std::size_t memory_limit = std::size_t{12} << 30;
// A GPU process takes a third of a second to start.
constexpr unsigned spare_gpu_workers = 1;
// The slowest way for a launch's buffers to the GPU and back.
constexpr double bytes_per_second = 100e6;
// What nvcc takes from GCC, or only warns of, and NVRTC refuses.
constexpr std::array nvcc_dialect{"-Dregister=",     "-D__asm__=asm",       "-D__asm=asm",    "-D__const__=const",
                                  "-D__const=const", "-D__signed__=signed", "--device-int128"};
// The runtime's functions that NVRTC does not declare.
constexpr std::array runtime_functions{
    R"(-DcudaGridDependencySynchronize()=asm volatile("griddepcontrol.wait;":::"memory"))",
    R"(-DcudaTriggerProgrammaticLaunchCompletion()=asm volatile("griddepcontrol.launch_dependents;"))"};

fs::path nvrtc_library(const Settings& settings) {
  const Toolkit& found = toolkit(settings.release.nvcc);
  return found.library_folder / ("libnvrtc.so." + found.version.substr(0, found.version.find('.')));
}

Command worker_command(const std::string& kind, const std::string& argument) {
  return {.arguments = {private_folder() / "cushrink-worker", kind, argument},
          .environment = {one_connection},
          .memory_limit = memory_limit};
}

Command cpu_worker_command(const Settings& settings) {
  Command command = worker_command("cpu", nvrtc_library(settings));
  // NVRTC loads its built-in functions by their bare file name.
  command.environment["LD_LIBRARY_PATH"] = toolkit(settings.release.nvcc).library_folder;
  return command;
}

// Nothing if the request crashed the worker or outlasted the limit.
template <typename Wanted>
std::optional<Wanted> unpack(const WorkerPool::Reply& reply) {
  if (reply.end != WorkerPool::Reply::End::answered) return std::nullopt;
  Response response = decode_response(reply.bytes);
  if (const auto* breakdown = std::get_if<Breakdown>(&response)) throw EnvironmentError(breakdown->message);
  return std::get<Wanted>(std::move(response));
}

bool is_for_the_linker(const std::string& flag) {
  const fs::path suffix = fs::path(flag).extension();
  return flag == "-rdc=true" || (!flag.starts_with('-') && (suffix == ".a" || suffix == ".o" || suffix == ".so"));
}

Outcome run_on_stand_in(LaunchWorkers& workers, Code code, const Launch& launch) {
  constexpr std::uint64_t budget = 20'000'000;
  code.ptx.assign(reinterpret_cast<const char*>(code.cubin.data()), code.cubin.size());
  return workers.emulate(code, {launch}, budget, false);
}

}  // namespace

std::string with_use_of(const std::string& kernel, const std::string& text) {
  if (kernel.empty()) return text;
  return fmt::format("{}\nvoid *cushrink_use() {{ return (void *)&{}; }}\n", text, kernel);
}

LaunchWorkers::LaunchWorkers(Settings settings)
    : settings_(std::move(settings)), cpu_workers_(cpu_worker_command(settings_), settings_.jobs) {}

void LaunchWorkers::start_gpu() {
  if (!settings_.on_gpu() || has_gpu_stand_in() || exclusive_gpu()) return;
  std::call_once(gpu_started_, [this] {
    for (std::size_t gpu = 0; gpu < std::min<std::size_t>(gpus().size(), settings_.jobs); gpu++) {
      // A fault may depend on the model.
      if (gpus()[gpu].name != gpus().front().name || gpus()[gpu].is_exclusive) continue;
      gpu_workers_.emplace_back(worker_command("gpu", std::to_string(gpu)), 1, spare_gpu_workers);
    }
  });
}

bool LaunchWorkers::has_nvrtc() const {
  return toolkit(settings_.debug.nvcc).nvcc == toolkit(settings_.release.nvcc).nvcc &&
         fs::exists(nvrtc_library(settings_)) && nvrtc_options(flags_of({Side::debug})) &&
         nvrtc_options(flags_of({Side::release}));
}

std::vector<std::string> LaunchWorkers::flags_of(const Build& build) const {
  std::vector<std::string> flags = device_code_flags(settings_, build.side);
  std::erase_if(flags, is_for_the_linker);
  flags = without_flags(flags, build.removed_flags);
  flags.insert(flags.end(), build.flags.begin(), build.flags.end());
  // The checker reads the debug build's lines.
  if (build.side == Side::debug && std::ranges::find(flags, "-G") == flags.end()) flags.emplace_back("-lineinfo");
  if (build.assembled) flags.insert(flags.end(), {"-Xptxas", "-v"});
  return flags;
}

Code LaunchWorkers::compile(Compiler compiler, const std::string& text, const std::string& kernel, const Build& build) {
  Code code = compiler == Compiler::nvcc ? compile_with_nvcc(with_use_of(kernel, text), build)
                                         : compile_with_nvrtc(compiler, text, kernel, build);
  if (has_gpu_stand_in() && code.built && build.assembled) {
    const std::string ptx = assembled_by_stand_in(code.ptx, flags_of(build));
    const auto bytes = std::as_bytes(std::span(ptx));
    code.cubin.assign(bytes.begin(), bytes.end());
  }
  return code;
}

Code LaunchWorkers::compile_with_nvrtc(Compiler compiler, const std::string& text, const std::string& kernel,
                                       const Build& build) {
  if (!nvrtc_options(flags_of(build))) return compile_with_nvcc(with_use_of(kernel, text), build);

  CompileRequest request{text, kernel, *nvrtc_options(flags_of(build))};
  const std::string& architecture = settings_.architecture;
  const std::string includes = toolkit(settings_.release.nvcc).include_folder;
  request.options.insert(request.options.end(),
                         {"-arch=" + (build.assembled ? architecture : "compute" + architecture.substr(2)),
                          "-I" + includes, "-I" + includes + "/cccl"});
  request.options.insert(request.options.end(), nvcc_dialect.begin(), nvcc_dialect.end());
  request.options.insert(request.options.end(), runtime_functions.begin(), runtime_functions.end());
  if (std::stoi(toolkit(settings_.release.nvcc).version) >= 13) {
    // The cache would fill the user's home with candidates, and hide ptxas's figures.
    request.options.emplace_back("--no-cache");
    request.may_precompile = true;
  }
  if (compiler == Compiler::minimal_nvrtc) request.options.emplace_back("-minimal");
  if (compiler == Compiler::lenient_nvrtc) request.options.emplace_back("-default-device");
  return unpack<Code>(cpu_workers_.ask(encode(request), cpu_time_limit))
      .value_or(Code{.log = "NVRTC crashed", .crashed = true});
}

Code LaunchWorkers::compile_with_nvcc(const std::string& text, const Build& build) const {
  const ScratchFolder folder;
  write_file(folder / candidate_file_name, text);
  Command command{.arguments = flags_of(build), .folder = folder.path(), .time_limit = cpu_time_limit};
  command.arguments.insert(command.arguments.begin(), settings_.build(build.side).nvcc);
  command.arguments.insert(command.arguments.end(),
                           {build.assembled ? "-cubin" : "-ptx", "--keep", candidate_file_name});
  const ProcessResult result = run(command);
  refuse_broken_machine(result);
  Code code{.built = result.succeeded(), .log = result.err, .crashed = compiler_crashed(result)};
  if (!code.built) return code;
  code.ptx = read_file((folder / candidate_file_name).replace_extension("ptx"));
  if (build.assembled) {
    const std::string cubin = read_file((folder / candidate_file_name).replace_extension("cubin"));
    const auto bytes = std::as_bytes(std::span(cubin));
    code.cubin.assign(bytes.begin(), bytes.end());
  }
  return code;
}

TypedLaunch LaunchWorkers::stage(const Code& code, std::size_t most_bytes) {
  return unpack<TypedLaunch>(cpu_workers_.ask(encode(StageRequest{code.ptx, most_bytes}), cpu_time_limit))
      .value_or(TypedLaunch{.refusal = "its main stopped the emulator"});
}

Outcome LaunchWorkers::emulate(const Code& code, const TypedLaunch& launch, std::uint64_t budget, bool check,
                               EmulatorOptions options) {
  const std::string request =
      encode(RunRequest{{true, code.log, code.ptx}, launch.launch, launch.elements, budget, check, options});
  return unpack<Outcome>(cpu_workers_.ask(request, cpu_time_limit))
      .value_or(Outcome{.end = Outcome::End::unsupported, .detail = "it stopped the emulator"});
}

Outcome LaunchWorkers::run_on_gpu(const Code& code, const Launch& launch, Seconds time_limit) {
  if (has_gpu_stand_in()) return run_on_stand_in(*this, code, launch);
  start_gpu();
  const std::string request = encode(RunRequest{.code = code, .launch = launch});
  time_limit += Seconds(request.size() / bytes_per_second);
  const WorkerPool::Reply reply = exclusive_gpu()
                                      ? exclusive_gpu()->ask(worker_command("gpu", "0"), request, time_limit)
                                      : gpu_workers_[gpu_runs_++ % gpu_workers_.size()].ask(request, time_limit);
  if (reply.end == WorkerPool::Reply::End::time_limit) return {.end = Outcome::End::hang};
  return unpack<Outcome>(reply).value_or(Outcome{.end = Outcome::End::unsupported, .detail = "it stopped the driver"});
}

std::size_t LaunchWorkers::lost_gpu_workers() const {
  std::size_t lost = 0;
  for (const WorkerPool& workers : gpu_workers_) lost += workers.lost();
  return lost;
}

}  // namespace cushrink::launch

#include "oracle/capture/application.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "emulator/runtime/protocol.h"
#include "oracle/capture/kernel_text.h"
#include "oracle/capture/message_server.h"
#include "oracle/capture/own_build.h"
#include "oracle/capture/recording.h"
#include "oracle/capture/touched_memory.h"
#include "oracle/run/patterns.h"
#include "oracle/run/run.h"
#include "oracle/toolchain/toolkit.h"
#include "support/errors.h"
#include "support/installation.h"
#include "support/text.h"

namespace cushrink::capture {
namespace {

using Environment = std::map<std::string, std::string>;

constexpr std::size_t shown_output_bytes = 4000;
// On the emulator, for each kernel. Later launches of a slow one are left out, so that the others are reached.
constexpr std::uint64_t warp_instructions = 20'000'000;

// A kernel that comes from one of these is not compiled, so its source would not be seen.
constexpr const char* cache_variables[] = {"CUPY_CACHE_DIR",  "TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR",
                                           "NUMBA_CACHE_DIR", "PYCUDA_CACHE_DIR", "PYTORCH_KERNEL_CACHE_PATH",
                                           "WARP_CACHE_PATH"};

void append_to(Environment& environment, const std::string& variable, const std::string& value, char separator = ':') {
  std::string& all = environment.try_emplace(variable, protocol::text_setting(variable.c_str())).first->second;
  all += all.empty() ? value : separator + value;
}

std::string end_of(const std::string& text) {
  if (text.size() <= shown_output_bytes) return text;
  return text.substr(text.find('\n', text.size() - shown_output_bytes) + 1);
}

fs::path cupti_of(const Toolkit& found) {
  const fs::path beside = found.library_folder / "libcupti.so";
  return fs::exists(beside) ? beside : found.root / "extras/CUPTI/lib64/libcupti.so";
}

}  // namespace

struct Application::State {
  Settings settings;
  Recording recording{settings};
  ScratchFolder folder;
  std::optional<OwnBuild> build;

  // By a path that holds no space, and that does not bring our other libraries into the application's search.
  std::string library(const std::string& name) const {
    const fs::path link = folder / preloaded_library(name);
    if (!fs::exists(link)) fs::create_symlink(private_folder() / link.filename(), link);
    return link;
  }

  ProcessResult watch(Command command) {
    MessageServer server(
        [this](Message message, int process) { return recording.answer(std::move(message), process); });
    append_to(command.environment, "LD_PRELOAD", library("capture"));
    command.environment.insert({{socket_variable, server.name()}, {nvcc_variable, no_nvcc}});
    command.output_limit = 256 << 20;
    ProcessResult result = run(command);
    server.finish();
    return result;
  }

  void use_gpu(Environment& environment) const {
    environment["CUDA_INJECTION64_PATH"] = library("capture");
    if (std::getenv(cupti_variable) == nullptr) environment[cupti_variable] = cupti_of(toolkit(settings.release.nvcc));
    for (const char* variable : cache_variables) {
      environment[variable] = (build ? build->sandbox()->root() : folder.path()) / variable;
      fs::create_directories(environment[variable]);
    }
  }

  void use_emulator(Environment& environment, const std::string& first_ptx) const {
    std::vector<std::string> files;
    const auto add = [&](const std::string& ptx) {
      write_file(files.emplace_back(folder / fmt::format("{}.ptx", files.size())), ptx);
    };
    if (!first_ptx.empty()) add(first_ptx);
    for (const Provenance* unit : recording.provenances().built_units()) add(unit->ptx);
    append_to(environment, "LD_PRELOAD", library("runtime"));
    append_to(environment, "LD_LIBRARY_PATH", toolkit(settings.release.nvcc).library_folder);
    environment[protocol::ptx_variable] = fmt::to_string(fmt::join(files, ":"));
    environment[protocol::skim_variable] = std::to_string(warp_instructions);
  }

  std::string line() const {
    const std::string start = settings.run_command.empty() ? build->run_line() : settings.run_command;
    return settings.arguments.empty() ? start : start + " " + shell_join(settings.arguments);
  }

  CommandRun run_command(const std::string& first_ptx = {}) {
    Command command = build ? build->command(line())
                            : Command{.arguments = {"/bin/sh", "-c", line()}, .folder = settings.working_folder};
    command.input = settings.standard_input;
    if (command.input && settings.piped_input) write_file(*(command.input = folder / "input"), *settings.piped_input);
    if (settings.on_gpu()) {
      use_gpu(command.environment);
    } else {
      use_emulator(command.environment, first_ptx);
    }
    const Run ran{.process = watch(command)};
    const std::string output = ran.process.out + ran.process.err;
    return {
        end_of(build ? build->sandbox()->hide(output) : output), ran.ending(),
        settings.failure_pattern.empty() ? !ran.process.succeeded() : shows_failure(output, settings.failure_pattern)};
  }

  [[noreturn]] void refuse_empty(const Capture& capture) const {
    std::string why = "launched no kernel";
    if (build && !settings.on_gpu()) {
      const Trace trace = parse_trace(build->sandbox()->trace());
      if (!trace.needs_gpu.empty() && recording.kernels_seen() == 0)
        throw EnvironmentError(fmt::format("`{}` needs a GPU: {}", capture.command, trace.needs_gpu));
    }
    if (recording.kernels_seen() > 0) {
      why = settings.kernel_pattern.empty() ? "launched no kernel" : "launched no kernel that matches --kernel and";
      why += " whose source is at hand. If it builds its kernels ahead, give that command with --build-release";
    }
    std::string message = fmt::format("`{}` {}. It ended with {}.\n", capture.command, why, capture.ending);
    for (const std::string& note : capture.notes) message += note + '\n';
    throw UsageError(message + capture.output);
  }
};

void require_device(const Settings& settings, bool builds_first) {
  if (!builds_first && !settings.on_gpu()) {
    throw EnvironmentError(
        "--run on its own watches the command on a GPU, and none is in use. On a machine with one, type `cushrink "
        "capture --run COMMAND -o DIR`, and then `cushrink reduce DIR` here. Kernels that nvcc builds ahead also run "
        "on the emulator: add --build-release with the command that builds them.");
  }
}

Application::Application(const Settings& settings, const std::optional<fs::path>& project)
    : state_(new State{settings}) {
  require_device(settings, project.has_value());
  if (!project) return;
  state_->settings.project_folder = *project;
  state_->build.emplace(*project, settings, [&](Command command) {
    // The emulator can stand in only for the shared runtime.
    if (!settings.on_gpu()) append_to(command.environment, "NVCC_APPEND_FLAGS", "-cudart=shared", ' ');
    return state_->watch(std::move(command));
  });
}

Application::~Application() = default;

Capture Application::record() {
  State& state = *state_;
  const CommandRun ran = state.run_command();
  if (state.recording.want_crashed_launches()) state.run_command();
  Capture capture{.command = state.build ? state.build->sandbox()->hide(state.line()) : state.line(),
                  .output = ran.output,
                  .ending = ran.ending,
                  .failed = ran.failed,
                  .gpu = state.settings.on_gpu() ? gpus().front().name : "",
                  .notes = state.recording.notes()};
  const auto texts = std::make_shared<KernelTexts>(state.settings, state.build ? state.build->sandbox() : nullptr);
  Settings without_gpu = state.settings;
  without_gpu.device = DeviceChoice::emulator;
  const auto emulator = std::make_shared<launch::LaunchWorkers>(without_gpu);
  std::multimap<std::pair<bool, bool>, CapturedKernel> ranked;
  for (const Recording::Kernel& seen : state.recording.kernels()) {
    CapturedKernel kernel{seen.name, seen.launches,
                          [texts, name = seen.name, from = seen.provenance] { return texts->of(name, *from); }};
    for (LaunchRecord& launch : kernel.launches) {
      launch.load = [whole = launch.load, text = kernel.text, emulator] {
        const KernelText code = text();
        Launch loaded = whole();
        loaded.kernel = code.entry;
        return with_touched_memory(std::move(loaded), code.is_ptx ? code.source.text() : code.ptx, *emulator);
      };
    }
    const auto crashed = std::ranges::find_if(kernel.launches, &LaunchRecord::error);
    if (crashed != kernel.launches.end()) std::rotate(kernel.launches.begin(), crashed, crashed + 1);
    if (!kernel.launches.empty()) ranked.emplace(std::pair(!seen.crash, !texts->is_users(*seen.provenance)), kernel);
  }
  for (auto& [rank, kernel] : ranked) capture.kernels.push_back(std::move(kernel));
  if (capture.kernels.empty()) state.refuse_empty(capture);
  return capture;
}

std::optional<CommandRun> Application::run_with(const std::string& kernel, Replacement replacement,
                                                const std::string& ptx) {
  state_->recording.replace(kernel, std::move(replacement));
  CommandRun ran = state_->run_command(ptx);
  return state_->recording.was_replaced() ? std::optional(std::move(ran)) : std::nullopt;
}

}  // namespace cushrink::capture

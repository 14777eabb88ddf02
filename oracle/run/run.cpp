#include "oracle/run/run.h"

#include <fmt/format.h>

#include "emulator/runtime/protocol.h"
#include "oracle/run/long_output.h"
#include "oracle/run/patterns.h"
#include "oracle/run/sandbox.h"
#include "oracle/toolchain/exclusive_gpu.h"
#include "oracle/toolchain/gpu_stand_in.h"
#include "oracle/toolchain/toolkit.h"
#include "support/errors.h"
#include "support/text.h"

namespace cushrink {
namespace {

using End = ProcessResult::End;
using Environment = std::map<std::string, std::string>;

constexpr std::size_t most_output_bytes = std::size_t{2} << 30;

void add_environment(Environment& environment, const Executable& executable, const Settings& settings,
                     const RunRequest& request) {
  if (request.emulated) environment["LD_PRELOAD"] += ":" + preloaded_library("runtime");
  std::string& libraries = environment["LD_LIBRARY_PATH"];
  for (const BuildSettings* build : {&settings.debug, &settings.release})
    libraries += ":" + toolkit(build->nvcc).library_folder.string();
  for (const std::string& word : executable.command) {
    if (word.starts_with("-L") && word.size() > 2 && !word.ends_with("stubs")) libraries += ":" + word.substr(2);
  }
  environment.insert(request.environment.begin(), request.environment.end());
  environment.insert({{"CUDA_CACHE_DISABLE", "1"},
                      {protocol::project_variable, settings.project_folder},
                      {protocol::ptx_variable, executable.ptx},
                      {protocol::resources_variable, executable.ptxas_log}});
  if (executable.has_one_stream) environment.insert(one_connection);
  if (request.limits.instructions != 0)
    environment[protocol::budget_variable] = std::to_string(request.limits.instructions);
  if (request.limits.device_bytes != 0)
    environment[protocol::memory_variable] = std::to_string(request.limits.device_bytes);
}

RunRequest with_stand_in(RunRequest request, const Executable& executable) {
  if (request.emulated || !has_gpu_stand_in()) return request;
  request.emulated = true;
  request.environment[protocol::ptx_variable] = executable.stand_in_ptx;
  return request;
}

// Both builds run under one name, since programs print theirs.
std::vector<std::string> place_program(const Executable& executable, const Settings& settings, const Sandbox& sandbox) {
  const bool own_command = !settings.run_command.empty();
  const fs::path place = sandbox.place(own_command && !settings.target.empty() ? settings.target : "program");
  fs::create_directories(place.parent_path());
  fs::create_symlink(executable.program, place);
  if (own_command)
    return sandbox.shell(settings.run_command +
                         (settings.arguments.empty() ? "" : " " + shell_join(settings.arguments)));
  std::vector<std::string> words{"./program"};
  words.insert(words.end(), settings.arguments.begin(), settings.arguments.end());
  return words;
}

LongOutput output_holder(const Settings& settings, const Sandbox& sandbox) {
  // A digest knows no tolerance.
  const std::size_t limit = settings.tolerance > 0 ? 64 << 20 : 8 << 20;
  return {limit, [&](const std::string& lines) {
            return without_ignored_lines(sandbox.hide(lines), settings.ignored_patterns);
          }};
}

ProcessResult run_with_long_output(Command command, const Settings& settings, const Sandbox& sandbox) {
  LongOutput out = output_holder(settings, sandbox);
  LongOutput err = out;
  command.output_limit = most_output_bytes;
  command.take_output = [&](std::string_view more_out, std::string_view more_err) {
    out.add(more_out);
    err.add(more_err);
  };
  ProcessResult result = run(command);
  result.out = std::move(out).finish();
  result.err = std::move(err).finish();
  return result;
}

std::string collect_output(const ProcessResult& process, const Settings& settings, const Sandbox& sandbox) {
  std::string output;
  const auto add = [&](const std::string& text) {
    output += text.empty() || text.ends_with('\n') ? text : text + '\n';
  };
  add(process.out);
  add(process.err);
  for (const std::string& file : settings.compared_files) {
    add(fmt::format("==> {} <==", file));
    add(fs::is_regular_file(sandbox.place(file)) ? read_file(sandbox.place(file)) : "(not written)");
  }
  return without_ignored_lines(sandbox.hide(output), settings.ignored_patterns);
}

fs::path snapshot_file(const Sandbox& sandbox) { return sandbox.root() / ".snapshot"; }

// For Command::is_overdue.
auto has_shown_a_race(const Sandbox& sandbox) {
  constexpr Seconds between_looks{4};
  return [&sandbox, between_looks, next = between_looks](Seconds so_far) mutable {
    if (so_far < next) return false;
    next = so_far + between_looks;
    return std::ranges::any_of(parse_trace(sandbox.trace()).findings, [](const auto& found) {
      const auto& [seen, launch] = found;
      return seen.kind == emulator::Finding::Kind::shared_race && !seen.same_value && !seen.warning;
    });
  };
}

// Only the process that leads the trace has its snapshots described there. Those of any other are dropped.
auto snapshot_taker(const Sandbox& sandbox, const RunRequest& request) {
  return [&sandbox, &request, taken = std::optional<std::uint64_t>()]() mutable {
    if (!request.take_snapshot || !fs::exists(snapshot_file(sandbox))) return;
    const Trace trace = parse_trace(sandbox.trace());
    const std::string bytes = read_file(snapshot_file(sandbox));
    fs::remove(snapshot_file(sandbox));
    if (trace.snapshot.complete && std::exchange(taken, trace.snapshot.launch) != trace.snapshot.launch)
      request.take_snapshot(trace, bytes);
  };
}

}  // namespace

void skim(RunRequest& request) {
  request.environment[protocol::skim_variable] = "1000000";
  request.limits = {.seconds = 120};
}

bool Run::hangs() const {
  return process.end == End::time_limit || process.end == End::output_limit || trace.out_of_budget || trace.deadlock;
}

bool Run::out_of_memory() const { return process.end == End::memory_limit || trace.out_of_memory; }

std::string Run::ending() const {
  if (trace.deadlock) return "a deadlock";
  if (trace.out_of_budget) return fmt::format("no end after {} warp instructions", trace.instructions);
  if (process.end == End::time_limit) return fmt::format("no end after {:.0f} s", process.time.count());
  if (process.end == End::output_limit) return fmt::format("no end after {} GiB of output", most_output_bytes >> 30);
  if (out_of_memory()) return "too much memory";
  return fmt::format("{} {}", process.end == End::exited ? "exit" : "signal", process.code);
}

bool is_emulated(const Settings& settings, Side side) {
  return !settings.on_gpu() || (settings.emulator_is_reference && side == Side::debug);
}

Run run_executable(const Executable& executable, const Settings& settings, const RunRequest& asked) {
  const RunRequest request = with_stand_in(asked, executable);
  const Sandbox sandbox(settings.working_folder);
  std::vector<std::string> words = place_program(executable, settings, sandbox);
  words.insert(words.begin(), request.tool.begin(), request.tool.end());
  Command command = sandbox.command(words);
  add_environment(command.environment, executable, settings, request);
  command.environment[protocol::snapshot_file_variable] = snapshot_file(sandbox);
  command.input = settings.standard_input;
  if (command.input && settings.piped_input)
    write_file(*(command.input = sandbox.root() / ".stdin"), *settings.piped_input);
  if (request.limits.seconds > 0) command.time_limit = Seconds(request.limits.seconds);
  auto take_snapshot = snapshot_taker(sandbox, request);
  command.is_overdue = [&, shows_race = has_shown_a_race(sandbox)](Seconds so_far) mutable {
    take_snapshot();
    return (request.hasty && shows_race(so_far)) || (request.is_needless && request.is_needless());
  };
  if (request.limits.host_bytes > 0) command.memory_limit = request.limits.host_bytes;

  std::unique_lock<std::mutex> turn;
  if (!request.emulated && exclusive_gpu()) turn = exclusive_gpu()->take_turn();
  Run result{.process = run_with_long_output(command, settings, sandbox),
             .prints_on_device = executable.prints_on_device,
             .reads_clock = executable.reads_clock};
  if (result.process.end != End::time_limit) take_snapshot();
  result.trace = parse_trace(sandbox.trace());
  result.output = collect_output(result.process, settings, sandbox);
  if (result.trace.snapshot.complete && !request.take_snapshot) result.snapshot = read_file(snapshot_file(sandbox));
  // The emulator has every function in cushrink's own toolkit's cuda.h, under its usual name.
  if (request.emulated && contains_any(result.process.err, {"undefined symbol: cu"}))
    result.trace.needs_gpu = "it calls the driver";
  if (!result.trace.lost_device.empty())
    throw EnvironmentError(fmt::format("the GPU cannot be used: {}. Check nvidia-smi.", result.trace.lost_device));
  return result;
}

}  // namespace cushrink

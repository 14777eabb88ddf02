#include "oracle/subjects/ptx/ptx_kernel.h"

#include <algorithm>

#include "emulator/ptx/listing.h"
#include "oracle/capture/provenance.h"
#include "oracle/capture/ptx_text.h"
#include "oracle/run/executable.h"
#include "oracle/subjects/ptx/ptx_source.h"
#include "oracle/toolchain/gpu_stand_in.h"
#include "oracle/toolchain/toolkit.h"
#include "support/errors.h"

namespace cushrink::ptx {
namespace {

using launch::Code;
using launch::Outcome;

constexpr Seconds assembly_time_limit{300};

std::optional<std::vector<std::string>> parameter_names(const Source& source, const std::string& kernel) {
  const emulator::Listing listing = emulator::list_ptx(source.text());
  const auto function = std::ranges::find(listing.functions, kernel, &emulator::ListedFunction::name);
  if (function == listing.functions.end()) return {};
  std::vector<std::string> names;
  for (const emulator::ListedStatement& parameter : function->parameters)
    names.emplace_back(parameter.operands.empty() ? "" : parameter.operands.front().name);
  return names;
}

// A product without a rounding mode is one that ptxas may fuse.
bool is_fusible(const emulator::ListedStatement* instruction) {
  const auto has = [&](std::string_view modifier) { return instruction->has(modifier); };
  return instruction->name() == "mul" && std::ranges::none_of(std::array{"rn", "rz", "rm", "rp"}, has) &&
         std::ranges::any_of(std::array{"f32", "f64", "f16", "f16x2", "bf16", "bf16x2", "f32x2"}, has);
}

}  // namespace

std::vector<std::string> Assembler::command(Side side, bool unfused) const {
  std::vector<std::string> words{ptxas, "-arch=" + architecture};
  std::ranges::copy_if(flags, std::back_inserter(words), [&](const std::string& flag) {
    const bool sets_level = flag.starts_with("-O") || flag.starts_with("--opt-level");
    return (side == Side::release || !sets_level) && (!unfused || flag.find("fmad") == std::string::npos);
  });
  if (side == Side::debug) words.emplace_back("-O0");
  if (unfused) words.emplace_back("--fmad=false");
  return words;
}

Assembler assembler_for(const capture::KernelText& text, const Settings& settings) {
  // A capture may come from anybody, so only a program that is installed here is run on its word.
  const fs::path own = text.ptxas;
  const bool is_trusted =
      own.is_absolute() && own.filename().string().starts_with("ptxas") && capture::is_installed(own);
  const std::optional<fs::path> ptxas =
      is_trusted && find_program(own.native()) ? own : toolkit(settings.release.nvcc).tool("ptxas");
  if (!ptxas) throw EnvironmentError("the CUDA Toolkit's ptxas was not found");
  const bool is_for_one_model = !text.architecture.empty() && std::isdigit(text.architecture.back()) == 0;
  return {*ptxas, capture::version_of_ptxas(*ptxas),
          settings.on_gpu() && !is_for_one_model ? settings.architecture : text.architecture, text.flags};
}

std::optional<NamedLaunch> name_arguments(const Source& source, Launch launch) {
  auto names = parameter_names(source, launch.kernel);
  if (!names || names->size() != launch.parameters.size()) return {};
  return NamedLaunch{std::move(launch), std::move(*names)};
}

std::optional<NamedLaunch> fitted_to(const Source& source, const NamedLaunch& named) {
  auto names = parameter_names(source, named.launch.kernel);
  if (!names) return {};
  NamedLaunch fitted{named.launch, std::move(*names)};
  fitted.launch.parameters.clear();
  for (const std::string& name : fitted.names) {
    const auto known = std::ranges::find(named.names, name);
    if (known == named.names.end()) return {};
    fitted.launch.parameters.push_back(named.launch.parameters[known - named.names.begin()]);
  }
  return fitted;
}

PtxKernel::PtxKernel(launch::LaunchWorkers& workers, const Assembler& assembler, Source source)
    : workers_(workers),
      assembler_(assembler),
      source_(std::move(source)),
      with_lines_{.built = true, .ptx = with_own_lines(source_)} {
  const emulator::Listing listing = emulator::list_ptx(source_.text());
  has_fusible_product_ = std::ranges::any_of(listing.instructions(), is_fusible);
}

const Code& PtxKernel::assembled(Side side, bool unfused) {
  unfused = unfused && has_fusible_product_;
  return builds_.get({side, unfused}, [&] {
    const ScratchFolder folder;
    write_file(folder / "kernel.ptx", source_.text());
    const std::vector<std::string> command = assembler_.command(side, unfused);
    Command step{.arguments = command, .folder = folder.path(), .time_limit = assembly_time_limit};
    step.arguments.insert(step.arguments.end(), {"kernel.ptx", "-o", "kernel.cubin"});
    const ProcessResult result = run(step);
    refuse_broken_machine(result);
    Code code{.built = result.succeeded(), .log = result.err, .ptx = source_.text()};
    if (!code.built) return code;
    const std::string cubin = has_gpu_stand_in() ? assembled_by_stand_in(code.ptx, {command.begin() + 1, command.end()})
                                                 : read_file(folder / "kernel.cubin");
    const auto bytes = std::as_bytes(std::span(cubin));
    code.cubin.assign(bytes.begin(), bytes.end());
    return code;
  });
}

Outcome PtxKernel::on_gpu(Side side, bool unfused, const Launch& launch, Seconds time_limit) {
  const Code& code = assembled(side, unfused);
  if (!code.built) return {.end = Outcome::End::unsupported, .detail = code.log};
  return workers_.run_on_gpu(code, launch, time_limit);
}

Outcome PtxKernel::emulated(const Launch& launch, std::uint64_t budget, launch::EmulatorOptions options) const {
  return workers_.emulate(with_lines_, {launch}, budget, true, options);
}

std::vector<Finding> PtxKernel::findings(const Outcome& outcome) const {
  std::vector<emulator::Finding> found = outcome.findings;
  std::erase_if(found, [](const emulator::Finding& finding) { return finding.warning || finding.same_value; });
  return locate(found, source_, launch::candidate_file_name);
}

launch::TypedLaunch in_words(Launch launch) {
  const std::size_t count = launch.buffers.size();
  return {std::move(launch), std::vector<launch::Element>(count)};
}

}  // namespace cushrink::ptx

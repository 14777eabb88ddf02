#include "oracle/capture/kernel_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/capture/cut_out.h"
#include "oracle/capture/flags.h"
#include "oracle/capture/ptx_text.h"
#include "oracle/project/build.h"
#include "oracle/toolchain/nvcc_options.h"
#include "oracle/toolchain/toolkit.h"
#include "support/errors.h"
#include "support/text.h"

namespace cushrink::capture {
namespace {

using Words = std::vector<std::string>;

// The unit's own command, made to stop at PTX that has lines.
std::string ptx_of(const NvccUnit& unit, const Settings& settings) {
  const ScratchFolder folder;
  Words words{settings.release.nvcc};
  const CompileCommand command = parse_compile_command(unit.words, unit.folder, true);
  for (const NvccFlag& flag : parse_flags(unit.words)) {
    const bool matters = flag.is(NvccOption::Role::program) || flag.is(NvccOption::Role::device) ||
                         flag.is(NvccOption::Role::nvcc_device) || flag.is("--compiler-options");
    if (matters) words.insert(words.end(), flag.words.begin(), flag.words.end());
  }
  const std::string architecture =
      architecture_for_gpu(command.unit.architectures, settings.architecture).value_or(settings.architecture);
  words.insert(words.end(),
               {"-arch=" + architecture, "-ptx", "-lineinfo", "-x", "cu", unit.file, "-o", folder / "ptx"});
  return run({.arguments = words, .folder = unit.folder}).succeeded() ? read_file(folder / "ptx") : "";
}

}  // namespace

KernelTexts::KernelTexts(Settings settings, std::shared_ptr<const Sandbox> sandbox)
    : settings_(std::move(settings)), sandbox_(std::move(sandbox)) {
  if (settings_.project_folder.empty()) settings_.project_folder = settings_.working_folder;
}

const Originals& KernelTexts::own_files() {
  return own_files_.get(0, [&] { return read_own_files(settings_.project_folder); });
}

bool KernelTexts::is_users(const Provenance& from) {
  if (from.unit) return !is_installed(from.unit->file);
  if (!from.nvrtc)
    return std::ranges::none_of(source_files_of(from.ptx),
                                [](const auto& file) { return file.first == 1 && is_installed(file.second); });
  Source text(from.nvrtc->text);
  return !contains_any(text.text(), {"#include"}) || trace_to_file(text, own_files()) != nullptr;
}

const KernelText& KernelTexts::of(const std::string& kernel, const Provenance& from) {
  return texts_.get({kernel, &from}, [&] {
    const bool has_source = from.unit || (from.nvrtc && is_users(from));
    std::optional<KernelText> text;
    if (has_source) text = from.unit ? from_nvcc(kernel, *from.unit) : from_nvrtc(kernel, *from.nvrtc);
    if (text) return std::move(*text);
    text = from_ptx(kernel, from);
    if (has_source) text->note = "It does not compile apart from its application, so its PTX is used.";
    return std::move(*text);
  });
}

std::optional<KernelText> KernelTexts::from_nvcc(const std::string& kernel, const NvccUnit& built) const {
  Unit unit = parse_compile_command(built.words, built.folder, true).unit;
  unit.file = built.file;
  return cut_out(kernel, {.unit = unit, .sandbox = sandbox_}, settings_);
}

std::optional<KernelText> KernelTexts::from_nvrtc(const std::string& kernel, const NvrtcRun& run) {
  const ScratchFolder folder;
  Unit unit = parse_compile_command(run.options, run.folder, true).unit;
  unit.include_folders.insert(unit.include_folders.begin(), folder.path());
  for (const auto& [name, text] : run.headers) {
    const fs::path file = folder / (fs::path("/") / name).lexically_normal().relative_path();
    fs::create_directories(file.parent_path());
    write_file(file, text);
  }
  const std::string name = "nvrtc-program.cu";
  write_file(folder / name, run.text);
  Source text = Source::load(folder / name, name);
  Originals originals{{name, text}};
  const auto* const holder = trace_to_file(text, own_files());
  if (holder != nullptr) originals.push_back(*holder);
  unit.file = folder / name;
  unit.include_folders.emplace_back(run.folder);
  std::optional<KernelText> cut = cut_out(kernel, {.unit = unit, .text = text, .sandbox = sandbox_}, settings_);
  if (cut) cut->originals.insert(cut->originals.end(), originals.begin(), originals.end());
  return cut;
}

KernelText KernelTexts::from_ptx(const std::string& kernel, const Provenance& from) const {
  std::string ptx = from.ptx;
  if (from.unit && source_files_of(ptx).empty()) {
    if (std::string with_lines = ptx_of(*from.unit, settings_); contains_any(with_lines, {kernel})) ptx = with_lines;
  }
  KernelText text = ptx_text(sandbox_ ? sandbox_->hide(ptx) : ptx, kernel, settings_.project_folder);
  text.flags = ptxas_code_flags(from.ptxas_words);
  text.ptxas = from.ptxas.empty() ? toolkit(settings_.release.nvcc).tool("ptxas").value_or("") : from.ptxas;
  text.ptxas_version = version_of_ptxas(text.ptxas);
  return text;
}

}  // namespace cushrink::capture

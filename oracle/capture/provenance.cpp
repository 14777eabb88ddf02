#include "oracle/capture/provenance.h"

#include <algorithm>

#include "emulator/module.h"
#include "oracle/capture/build_files.h"
#include "oracle/capture/ptx_text.h"
#include "oracle/project/build.h"
#include "oracle/toolchain/nvcc_options.h"
#include "oracle/toolchain/toolkit.h"
#include "support/process.h"
#include "support/text.h"

namespace cushrink::capture {
namespace {

using Words = std::vector<std::string>;

std::set<std::string> symbols_of(const std::string& ptx) {
  std::set<std::string> symbols;
  try {
    const emulator::Module module(ptx);
    for (const emulator::Kernel& kernel : module.kernels()) symbols.insert(kernel.name);
    for (const emulator::Variable& variable : module.variables()) symbols.insert(variable.name);
  } catch (const emulator::Unsupported&) {
    return {};
  }
  return symbols;
}

std::string value_after(const Words& words, std::initializer_list<std::string_view> names) {
  for (std::size_t at = 0; at < words.size(); at++) {
    for (const std::string_view name : names) {
      if (words[at] == name && at + 1 < words.size()) return words[at + 1];
      if (words[at].starts_with(std::string(name) + '=')) return words[at].substr(name.size() + 1);
    }
  }
  return {};
}

// nvcc names the PTX after its source: tmpxft_0000-6_NAME.compute_90.ptx, or with --keep NAME.ptx.
std::optional<NvccUnit> unit_behind(const ToolRun& nvcc, const fs::path& ptx) {
  std::string stem = ptx.stem();
  stem = stem.substr(0, stem.rfind(".compute_"));
  NvccUnit unit{nvcc.folder, nvcc.words};
  for (const fs::path& input : parse_compile_command(nvcc.words, nvcc.folder, true).inputs) {
    const std::string own = input.stem();
    if (input.extension() != ".o" && stem.ends_with(own) && own.size() > unit.file.stem().native().size())
      unit.file = input;
  }
  return unit.file.empty() || unit.file.extension() == ".ptx" ? std::nullopt : std::optional(unit);
}

}  // namespace

bool is_installed(const fs::path& path) {
  const std::string text = path.lexically_normal();
  return contains_any(text, {"/site-packages/", "/dist-packages/"}) || text.starts_with("/usr/lib") ||
         text.starts_with("/usr/include") || text.starts_with("/usr/local/cuda") || text.starts_with("/lib");
}

const Provenance& Provenances::keep(Provenance provenance) {
  if (provenance.symbols.empty()) provenance.symbols = symbols_of(provenance.ptx);
  return all_.emplace_back(std::move(provenance));
}

void Provenances::add(const ToolRun& run) {
  if (!is_nvcc(run.program)) return add_ptxas(run);
  ToolRun& kept = nvcc_runs_[run.nvcc_process] = run;
  kept.words = with_option_files(run.words, run.folder);
}

void Provenances::add_ptxas(const ToolRun& run) {
  const fs::path folder = run.folder;
  const fs::path output = folder / value_after(run.words, {"-o", "--output-file"});
  const auto input = std::ranges::find_if(run.words, [&](const std::string& word) {
    return !word.starts_with('-') && folder / word != output && fs::is_regular_file(folder / word);
  });
  if (input == run.words.end()) return;
  Provenance provenance{.ptx = read_file(folder / *input), .ptxas = run.program, .ptxas_words = run.words};
  if (nvcc_runs_.contains(run.nvcc_process)) provenance.unit = unit_behind(nvcc_runs_.at(run.nvcc_process), *input);
  const Provenance& kept = keep(std::move(provenance));
  if (run.nvcc_process != 0) by_name_.push_back(&kept);
  const std::string cubin = fs::is_regular_file(output) ? read_file(output) : "";
  by_image_[image_identity(cubin.data(), cubin.size())] = &kept;
}

void Provenances::add(NvrtcRun run) {
  const std::uint64_t image = run.image;
  std::string ptx = std::move(run.ptx);
  by_image_[image] = &keep({.nvrtc = std::move(run), .ptx = std::move(ptx)});
}

// The latest build counts, and of its architectures the one that the GPU takes.
const Provenance* Provenances::find_by_name(const std::string& kernel) const {
  std::vector<const Provenance*> holders;
  std::copy_if(by_name_.rbegin(), by_name_.rend(), std::back_inserter(holders),
               [&](const Provenance* provenance) { return provenance->symbols.contains(kernel); });
  Words targets;
  for (const Provenance* holder : holders) {
    if (const std::string target = target_of(holder->ptx); !target.empty())
      targets.push_back("compute" + target.substr(2));
  }
  const std::string best = architecture_for_gpu(targets, settings_.architecture).value_or("");
  const auto found = std::ranges::find(holders, best, [](const Provenance* holder) { return target_of(holder->ptx); });
  return found == holders.end() ? nullptr : *found;
}

void Provenances::learn_of(const fs::path& binary) {
  for (const fs::path& file : build_files_near(binary, settings_.working_folder)) {
    if (!searched_.insert(file).second) continue;
    for (BuiltUnit& built : units_in_build_file(file))
      by_name_.insert(by_name_.begin(), &keep({.unit = std::move(built.unit), .symbols = std::move(built.names)}));
  }
}

void Provenances::read_embedded_ptx(const fs::path& binary) {
  if (!searched_.insert(binary).second) return;
  if (binary.extension() == ".ptx") return by_name_.push_back(&keep({.ptx = read_file(binary)}));
  const std::optional<fs::path> cuobjdump = toolkit(settings_.release.nvcc).tool("cuobjdump");
  if (!cuobjdump) return;
  const ScratchFolder folder;
  run({.arguments = {*cuobjdump, "--extract-ptx", "all", binary}, .folder = folder.path()});
  for (const fs::path& file : fs::directory_iterator(folder.path()))
    by_name_.push_back(&keep({.ptx = read_file(file)}));
}

const Provenance* Provenances::find(const Sighting& sighting) {
  const Image& image = sighting.image;
  if (image.identity != 0 && by_image_.contains(image.identity)) return by_image_.at(image.identity);
  if (!image.ptx.empty()) {
    const auto known = std::ranges::find(all_, image.ptx, &Provenance::ptx);
    return known != all_.end() ? &*known : &keep({.ptx = image.ptx});
  }
  if (const Provenance* built = find_by_name(sighting.kernel)) return built;
  // A framework may link or patch what NVRTC gave it.
  const auto compiled = std::find_if(all_.rbegin(), all_.rend(), [&](const Provenance& provenance) {
    return provenance.nvrtc && provenance.symbols.contains(sighting.kernel);
  });
  if (compiled != all_.rend()) return &*compiled;
  learn_of(image.binary);
  if (const Provenance* listed = find_by_name(sighting.kernel)) return listed;
  if (!image.binary.empty() && !is_installed(image.binary)) read_embedded_ptx(image.binary);
  return find_by_name(sighting.kernel);
}

std::vector<const Provenance*> Provenances::built_units() const {
  std::vector<const Provenance*> units;
  std::copy_if(by_name_.rbegin(), by_name_.rend(), std::back_inserter(units), [&](const Provenance* provenance) {
    return provenance->unit && !provenance->ptx.empty() &&
           !contains_any(provenance->unit->file.native(), {"/CMakeFiles/"});
  });
  return units;
}

}  // namespace cushrink::capture

#include "oracle/capture/cut_out.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "emulator/module.h"
#include "oracle/capture/flags.h"
#include "oracle/capture/provenance.h"
#include "oracle/launch/workers.h"
#include "oracle/project/headers.h"
#include "oracle/toolchain/nvcc_options.h"
#include "oracle/toolchain/toolkit.h"
#include "source/slice.h"
#include "source/tokens.h"
#include "support/errors.h"
#include "support/text.h"

namespace cushrink::capture {
namespace {

using Paths = std::vector<fs::path>;

// The toolkit's and the C library's headers read these before the first line of the text.
bool must_come_first(const std::string& definition) {
  return definition.starts_with('_') || definition.starts_with("CUDA_") || definition.starts_with("NDEBUG");
}

// Slicing drops those that the kernel does not use.
Source definitions_of(const Unit& unit) {
  std::string text;
  for (std::string definition : unit.definitions) {
    if (must_come_first(definition)) continue;
    const std::size_t equals = definition.find('=');
    text += "#define " + (equals == std::string::npos ? definition + " 1" : definition.replace(equals, 1, " ")) + '\n';
  }
  return Source(text);
}

Source without_includes_from(const Source& source, const Paths& folders) {
  const std::vector<Token> tokens = tokenize(source.text());
  Edit edit;
  for (std::size_t at = 0; at + 1 < tokens.size(); at++) {
    if (!tokens[at].starts_directive() || tokens[at + 1].text != "include") continue;
    const Range line = source.line_range(source.line_at(tokens[at].range.begin));
    std::string_view name = source.text(line);
    name.remove_prefix(name.find_first_of("<\"") + 1);
    name = name.substr(0, name.find_first_of(">\""));
    if (std::ranges::any_of(folders, [&](const fs::path& folder) { return fs::is_regular_file(folder / name); }))
      edit += Edit::remove(line);
  }
  return source.apply(edit);
}

class Cutter {
 public:
  Cutter(const TranslationUnit& from, const Settings& settings) : from_(from), settings_(settings) {
    const Unit& unit = from.unit;
    settings_.architecture =
        architecture_for_gpu(unit.architectures, settings.architecture).value_or(settings.architecture);
    settings_.release.flags = kernel_flags(unit.flags);
    for (const std::string& definition : unit.definitions) {
      if (must_come_first(definition) && definition.find_first_of("\"' $`(") == std::string::npos)
        settings_.release.flags.push_back("-D" + definition);
    }
    for (const fs::path& folder : unit.include_folders) sort_in(folder, false);
    for (const fs::path& folder : unit.system_folders) sort_in(folder, true);
  }

  std::optional<KernelText> cut(const std::string& kernel) const {
    std::optional<KernelText> text = cut_with(kernel, own_, libraries_);
    if (text || libraries_.empty()) return text;
    Paths all = own_;
    all.insert(all.end(), libraries_.begin(), libraries_.end());
    return cut_with(kernel, all, {});
  }

 private:
  void sort_in(const fs::path& given, bool is_system) {
    const fs::path folder = from_.sandbox && !fs::exists(given) ? from_.sandbox->original(given) : given;
    const bool is_toolkits = fs::exists(folder / "cuda_runtime.h") || fs::exists(folder / "../cuda_runtime.h");
    if (is_toolkits || folder == "/usr/include") return;
    (is_system || is_installed(folder) ? libraries_ : own_).push_back(folder);
  }

  std::optional<KernelText> cut_with(const std::string& kernel, const Paths& inlined, const Paths& libraries) const {
    Unit unit = from_.unit;
    unit.include_folders = inlined;
    Headers headers(settings_.project_folder, {toolkit(settings_.release.nvcc).include_folder}, from_.sandbox);
    Dialect dialect = dialect_of(settings_);
    for (const fs::path& folder : libraries) dialect.flags.insert(dialect.flags.end(), {"-isystem", folder});
    std::optional<Slice> slice;
    try {
      const Source parts[] = {definitions_of(unit),
                              headers.expand(from_.text ? *from_.text : headers.load(unit.file), unit)};
      slice = slice_kernel(Source::join(parts), dialect, kernel);
    } catch (const UsageError&) {
      return {};
    }
    if (!slice) return {};
    const Source parts[] = {without_includes_from(slice->source, libraries),
                            Source(launch::with_use_of(slice->name, ""))};
    KernelText text{
        .source = Source::join(parts), .architecture = settings_.architecture, .flags = settings_.release.flags};
    text.entry = entry_of(text.source);
    // Many a program gets these through a library's header.
    for (const char* basics : {"#include <cfloat>\n#include <cstdint>\n#include <cstdio>\n#include <limits>\n",
                               "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n"}) {
      if (!text.entry.empty() || libraries.empty()) break;
      const Source with_basics[] = {Source(basics), text.source};
      text.source = Source::join(with_basics);
      text.entry = entry_of(text.source);
    }
    if (text.entry.empty()) return {};
    std::set<std::string> files;
    for (const Origin& origin : text.source.origins({0, static_cast<std::uint32_t>(text.source.text().size())}))
      files.insert(origin.file);
    std::ranges::copy_if(headers.loaded(), std::back_inserter(text.originals),
                         [&](const auto& file) { return files.contains(file.first); });
    return text;
  }

  // The symbol of the text's one kernel. Empty if it does not compile.
  std::string entry_of(const Source& source) const {
    const ScratchFolder folder;
    write_file(folder / "kernel.cu", source.text());
    std::vector<std::string> words = device_code_flags(settings_, Side::release);
    words.insert(words.begin(), {settings_.release.nvcc, "-ptx", "kernel.cu"});
    if (!run({.arguments = words, .folder = folder.path()}).succeeded()) return {};
    const emulator::Module module(read_file(folder / "kernel.ptx"));
    // CUB's headers bring an empty kernel of their own.
    const auto kernel = std::ranges::find_if(
        module.kernels(), [](const emulator::Kernel& one) { return !contains_any(one.name, {"EmptyKernel"}); });
    return kernel == module.kernels().end() ? "" : kernel->name;
  }

  const TranslationUnit& from_;
  Settings settings_;
  Paths own_;
  Paths libraries_;
};

}  // namespace

std::optional<KernelText> cut_out(const std::string& kernel, const TranslationUnit& from, const Settings& settings) {
  return Cutter(from, settings).cut(kernel);
}

}  // namespace cushrink::capture

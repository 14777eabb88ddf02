#include "oracle/capture/cut_out.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "emulator/module.h"
#include "oracle/capture/flags.h"
#include "oracle/capture/library_headers.h"
#include "oracle/capture/preprocessed.h"
#include "oracle/capture/provenance.h"
#include "oracle/launch/workers.h"
#include "oracle/project/headers.h"
#include "oracle/toolchain/nvcc_options.h"
#include "oracle/toolchain/toolkit.h"
#include "source/slice.h"
#include "source/symbol_name.h"
#include "support/errors.h"
#include "support/text.h"

namespace cushrink::capture {
namespace {

using Paths = std::vector<fs::path>;

// Headers that include each other under conditions multiply when they are inlined without a preprocessor.
constexpr std::ptrdiff_t most_own_files = 40;

// Many a program gets these through a library's header.
constexpr std::array basics{
    "#include <cfloat>\n#include <cstdint>\n#include <cstdio>\n#include <limits>\n#include <type_traits>\n",
    "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n"};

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

std::set<std::string> files_in(const Source& source) {
  std::set<std::string> files;
  for (const Origin& origin : source.origins({0, static_cast<std::uint32_t>(source.text().size())}))
    files.insert(origin.file);
  return files;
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
    // Where it serves, the text keeps its #if lines and the library is not read. That of PyTorch takes Clang a minute.
    std::optional<Preprocessed> whole;
    if (!own_.empty()) whole = preprocess(from_, settings_);
    if (!whole || count_own_files(*whole) <= most_own_files) {
      if (std::optional<KernelText> text = cut_without_libraries(kernel)) return text;
    }
    if (!whole) whole = preprocess(from_, settings_);
    return whole ? cut_from_whole(kernel, *whole) : std::nullopt;
  }

 private:
  void sort_in(const fs::path& given, bool is_system) {
    const fs::path folder = from_.sandbox && !fs::exists(given) ? from_.sandbox->original(given) : given;
    const bool is_toolkits = fs::exists(folder / "cuda_runtime.h") || fs::exists(folder / "../cuda_runtime.h");
    if (is_toolkits || folder == "/usr/include") return;
    (is_system || is_installed(folder) ? libraries_ : own_).push_back(folder);
  }

  std::ptrdiff_t count_own_files(const Preprocessed& whole) const {
    return std::ranges::count_if(whole.files, [&](const auto& file) {
      const auto holds = [&](const fs::path& folder) { return file.second.native().starts_with(folder.native()); };
      return std::ranges::none_of(libraries_, holds);
    });
  }

  KernelText text_of(const Slice& slice) const {
    const Source parts[] = {slice.source, Source(launch::with_use_of(slice.name, ""))};
    KernelText text{
        .source = Source::join(parts), .architecture = settings_.architecture, .flags = settings_.release.flags};
    compile(text);
    return text;
  }

  std::optional<KernelText> cut_without_libraries(const std::string& kernel) const {
    Unit unit = from_.unit;
    unit.include_folders = own_;
    Headers headers(settings_.project_folder, {toolkit(settings_.release.nvcc).include_folder}, from_.sandbox);
    Source expanded;
    try {
      expanded = headers.expand(from_.text ? *from_.text : headers.load(unit.file), unit);
    } catch (const UsageError&) {
      return {};
    }
    const Source own = without_includes_from(expanded, libraries_);
    const bool lost_headers = own.text() != expanded.text();
    std::string first_lines;
    for (const char* more : basics) {
      if (lost_headers) first_lines += more;
      // The host code that instantiates the kernel may no longer compile.
      const Source parts[] = {Source(first_lines), definitions_of(unit), own,
                              Source(lost_headers ? launch::with_use_of(name_without_parameters(kernel), "") : "")};
      const std::optional<Slice> slice = slice_kernel(Source::join(parts), dialect_of(settings_), kernel);
      if (slice && lost_headers && tests_macro_from(slice->source, libraries_)) break;
      if (KernelText text = slice ? text_of(*slice) : KernelText{}; !text.entry.empty()) {
        for (const std::string& file : files_in(text.source)) {
          if (headers.loaded().contains(file)) text.originals.emplace_back(file, headers.loaded().at(file));
        }
        return text;
      }
      if (!lost_headers) break;
    }
    return {};
  }

  std::optional<KernelText> cut_from_whole(const std::string& kernel, const Preprocessed& whole) const {
    const Source parts[] = {definitions_of(from_.unit), whole.source};
    const std::optional<Slice> slice = slice_kernel(Source::join(parts), dialect_of(settings_), kernel);
    KernelText text = slice ? text_of(*slice) : KernelText{};
    if (text.entry.empty()) return {};
    for (const std::string& file : files_in(text.source))
      text.originals.emplace_back(file, Source::load(whole.files.at(file), file));
    return text;
  }

  // Gives the text its PTX and its entry, if it compiles.
  void compile(KernelText& text) const {
    const ScratchFolder folder;
    write_file(folder / "kernel.cu", text.source.text());
    std::vector<std::string> words = device_code_flags(settings_, Side::release);
    words.insert(words.begin(), {settings_.release.nvcc, "-ptx", "kernel.cu"});
    if (!run({.arguments = words, .folder = folder.path()}).succeeded()) return;
    text.ptx = read_file(folder / "kernel.ptx");
    const emulator::Module module(text.ptx);
    // CUB's headers bring an empty kernel of their own.
    const auto kernel = std::ranges::find_if(
        module.kernels(), [](const emulator::Kernel& one) { return !contains_any(one.name, {"EmptyKernel"}); });
    if (kernel != module.kernels().end()) text.entry = kernel->name;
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

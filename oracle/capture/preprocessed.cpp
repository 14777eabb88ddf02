#include "oracle/capture/preprocessed.h"

#include <algorithm>
#include <charconv>

#include "oracle/toolchain/nvcc_options.h"
#include "oracle/toolchain/toolkit.h"
#include "support/text.h"

namespace cushrink::capture {
namespace {

using Paths = std::vector<fs::path>;

bool lies_in(const fs::path& path, const fs::path& folder) { return path.native().starts_with((folder / "").native()); }

// Comments stay in the output, and a line of one may start with a `#`.
bool is_marker(std::string_view line) {
  const std::size_t end = line.find_first_not_of("0123456789", 2);
  return line.starts_with("# ") && end > 2 && end < line.size() && line.substr(end).starts_with(" \"");
}

class Assembly {
 public:
  Assembly(const TranslationUnit& from, const Settings& settings, Paths folders)
      : from_(from), project_(settings.project_folder), folders_(std::move(folders)) {
    const Toolkit& found = toolkit(settings.release.nvcc);
    outside_.push_back(fs::weakly_canonical(found.include_folder));
    for (const std::string& folder : found.standard_folders) outside_.push_back(fs::weakly_canonical(folder));
  }

  Preprocessed read(std::string_view output) {
    for (const std::string_view line : lines_of(output)) {
      const std::string_view bare = line.substr(std::min(line.size(), line.find_first_not_of(" \t")));
      if (is_marker(bare)) {
        enter(bare);
      } else if (!name_.empty()) {
        (chunk_ += is_inlined_include(bare) ? "" : line) += '\n';
      }
    }
    flush();
    return {Source::join(parts_), std::move(files_)};
  }

 private:
  bool is_outside(const fs::path& file) const {
    const fs::path real = fs::weakly_canonical(file);
    return std::ranges::any_of(outside_, [&](const fs::path& folder) { return lies_in(real, folder); });
  }

  // The marker is `# LINE "FILE" FLAGS`.
  void enter(std::string_view marker) {
    flush();
    std::from_chars(marker.data() + 2, marker.data() + marker.size(), first_line_);
    const std::size_t quote = marker.find('"') + 1;
    file_ = fs::path(marker.substr(quote, marker.rfind('"') - quote)).lexically_normal();
    const auto [known, is_new] = names_.try_emplace(file_);
    const bool is_of_system = contains_any(marker.substr(marker.rfind('"')), {"3"});
    if (is_new && file_.is_absolute() && !is_of_system && !is_outside(file_)) {
      known->second = (from_.sandbox ? from_.sandbox->original(file_) : file_).lexically_relative(project_);
      files_[known->second] = file_;
    }
    name_ = known->second;
  }

  bool is_inlined_include(std::string_view line) const {
    const std::size_t begin = line.find_first_of("<\"") + 1;
    if (!line.starts_with("#include") || begin == 0) return false;
    const std::string_view name = line.substr(begin, line.find_first_of(">\"", begin) - begin);
    const auto holds = [&](const fs::path& folder) {
      return fs::is_regular_file(folder / name) && !is_outside(folder / name);
    };
    return (line[begin - 1] == '"' && holds(file_.parent_path())) || std::ranges::any_of(folders_, holds);
  }

  void flush() {
    const std::size_t blank = chunk_.find_first_not_of('\n');
    if (blank != std::string::npos) {
      const auto before = static_cast<std::uint32_t>(std::max(first_line_, 1) - 1);
      const Source placed(std::string(before, '\n') + chunk_, name_);
      parts_.push_back(placed.apply(Edit::remove({0, before + static_cast<std::uint32_t>(blank)})));
    }
    chunk_.clear();
  }

  const TranslationUnit& from_;
  fs::path project_;
  Paths folders_;
  Paths outside_;
  std::map<fs::path, std::string> names_;  // Empty for a file that stays outside.
  std::map<std::string, fs::path> files_;
  std::vector<Source> parts_;
  fs::path file_;
  std::string name_;
  int first_line_ = 1;
  std::string chunk_;
};

}  // namespace

std::optional<Preprocessed> preprocess(const TranslationUnit& from, const Settings& settings) {
  const Unit& unit = from.unit;
  Paths folders = unit.include_folders;
  folders.insert(folders.end(), unit.system_folders.begin(), unit.system_folders.end());
  std::vector<std::string> words = device_code_flags(settings, Side::release);
  words.insert(words.begin(), {settings.release.nvcc, "-E", "-x", "cu", "-Xcompiler=-fdirectives-only,-dI", unit.file});
  for (const fs::path& folder : folders) words.push_back(spell_flag("--include-path", folder.native()));
  for (const fs::path& file : unit.first_includes) words.push_back(spell_flag("--pre-include", file.native()));
  for (const std::string& definition : unit.definitions) words.push_back(spell_flag("--define-macro", definition));
  const ProcessResult result = run({.arguments = words, .output_limit = 4 * Source::size_limit});
  if (!result.succeeded()) return {};
  return Assembly(from, settings, std::move(folders)).read(result.out);
}

}  // namespace cushrink::capture

#include "reducer/batch/programs.h"

#include <fmt/format.h>

#include <algorithm>

#include "source/tokens.h"
#include "support/errors.h"
#include "support/files.h"

namespace cushrink {
namespace {

// What `wanted` takes, in order of name. It does not look into a folder that it takes, or into a hidden one.
template <typename Wanted>
std::vector<fs::path> walk(const fs::path& folder, Wanted wanted) {
  std::vector<fs::path> found;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied);
  for (; entry != fs::recursive_directory_iterator(); ++entry) {
    const bool hidden = entry->path().filename().string().starts_with('.');
    const bool taken = !hidden && wanted(entry->path());
    if (taken) found.push_back(entry->path());
    if (taken || hidden) entry.disable_recursion_pending();
  }
  std::ranges::sort(found);
  return found;
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_program(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return is_file(path / "CMakeLists.txt");
  return path.extension() == ".cu" || path.extension() == ".ptx";
}

std::vector<fs::path> local_includes(const fs::path& file) {
  if (!is_file(file)) throw EnvironmentError(file.string() + " is not a file that can be read");
  const std::string text = read_file(file);
  const std::vector<Token> tokens = tokenize(text);
  std::vector<fs::path> includes;
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    if (!tokens[i].in_directive || tokens[i].kind != Token::Kind::string || tokens[i - 1].text != "include") continue;
    const fs::path header = file.parent_path() / tokens[i].text.substr(1, tokens[i].text.size() - 2);
    if (is_file(header)) includes.push_back(header.lexically_normal());
  }
  return includes;
}

}  // namespace

std::vector<fs::path> find_programs(const fs::path& folder) {
  if (!fs::is_directory(folder)) throw UsageError(fmt::format("{} is not a folder", folder.string()));
  std::vector<fs::path> programs = walk(folder, is_program);
  if (programs.empty()) throw UsageError(fmt::format("{} holds no .cu file and no CMake project", folder.string()));
  return programs;
}

std::vector<fs::path> files_of(const fs::path& program) {
  if (std::error_code ignored; fs::is_directory(program, ignored)) return walk(program, is_file);
  std::vector<fs::path> files = {program};
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const fs::path& header : local_includes(files[i])) {
      if (std::ranges::find(files, header) == files.end()) files.push_back(header);
    }
  }
  return files;
}

std::uint64_t content_hash(const fs::path& program, std::uint64_t seed) {
  for (const fs::path& file : files_of(program)) seed = stable_hash(read_file(file), seed);
  return seed;
}

}  // namespace cushrink

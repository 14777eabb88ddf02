#include "oracle/capture/build_files.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "oracle/project/build.h"
#include "oracle/toolchain/nvcc_options.h"
#include "support/errors.h"
#include "support/process.h"
#include "support/text.h"

namespace cushrink::capture {
namespace {

using nlohmann::json;
using Words = std::vector<std::string>;

// setuptools builds in build/temp.PLATFORM.
constexpr int build_folder_depth = 2;

void add_files_in(const fs::path& folder, int depth, std::vector<fs::path>& files) {
  std::error_code ignored;
  for (const char* name : {"compile_commands.json", "build.ninja"}) {
    if (fs::is_regular_file(folder / name, ignored)) return files.push_back(folder / name);
  }
  if (depth == 0) return;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const bool is_for_builds = depth < build_folder_depth || contains_any(entry.path().filename().native(), {"build"});
    if (is_for_builds && entry.is_directory(ignored)) add_files_in(entry.path(), depth - 1, files);
  }
}

json database_in(const fs::path& file) {
  if (file.extension() == ".json") return json::parse(read_file(file), nullptr, false);
  if (!find_program("ninja")) return {};
  const Command command{.arguments = {"ninja", "-t", "compdb"}, .folder = file.parent_path(), .output_limit = 1 << 30};
  return json::parse(run(command).out, nullptr, false);
}

// The host code registers each kernel and variable by its name, as a C string.
std::set<std::string> names_in(const std::string& object) {
  std::set<std::string> names;
  const auto is_of_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$'; };
  for (auto begin = object.begin(); begin != object.end();) {
    const auto end = std::find_if_not(begin, object.end(), is_of_name);
    if (end != begin && end != object.end() && *end == '\0') names.emplace(begin, end);
    begin = std::find_if(end, object.end(), is_of_name);
  }
  return names;
}

std::optional<BuiltUnit> unit_of(const json& entry) {
  const fs::path folder = entry.at("directory").get<std::string>();
  Words words = entry.contains("arguments") ? entry["arguments"].get<Words>()
                                            : shell_split(entry.at("command").get<std::string>());
  auto nvcc = std::ranges::find_if(words, is_nvcc);
  // A wrapper may hand the host compiler's command to nvcc.
  if (nvcc == words.end() && !named_architectures(words).empty()) nvcc = words.begin();
  if (nvcc == words.end()) return {};
  words = with_option_files({nvcc + 1, std::find(nvcc, words.end(), "&&")}, folder);
  const fs::path file = (folder / entry.at("file").get<std::string>()).lexically_normal();
  fs::path object = parse_compile_command(words, folder, true).output;
  if (object.empty()) object = folder / file.filename().replace_extension(".o");
  if (!is_source_file(file) || !fs::is_regular_file(object)) return {};
  return BuiltUnit{{folder, words, file}, names_in(read_file(object))};
}

}  // namespace

std::vector<fs::path> build_files_near(const fs::path& binary, const fs::path& working_folder) {
  std::vector<fs::path> files;
  for (fs::path folder = binary.parent_path(); folder.has_relative_path() && files.empty();
       folder = folder.parent_path())
    add_files_in(folder, 0, files);
  add_files_in(working_folder, build_folder_depth, files);
  return files;
}

std::vector<BuiltUnit> units_in_build_file(const fs::path& file) {
  std::vector<BuiltUnit> units;
  const json database = database_in(file);
  if (!database.is_array()) return units;
  for (const json& entry : database) {
    try {
      if (std::optional<BuiltUnit> unit = unit_of(entry)) units.push_back(std::move(*unit));
    } catch (const json::exception&) {
      continue;
    } catch (const UsageError&) {
      continue;
    }
  }
  return units;
}

}  // namespace cushrink::capture

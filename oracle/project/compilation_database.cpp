#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "oracle/project/build.h"
#include "oracle/project/definitions.h"
#include "support/errors.h"

namespace cushrink {
namespace {

struct Entry {
  Unit unit;
  std::string target;  // CMake's, or else the file's stem.
  bool has_main = false;
};

Entry read_entry(const nlohmann::json& json, const fs::path& database) {
  const fs::path folder = database.parent_path() / json.at("directory").get<std::string>();
  std::vector<std::string> words = json.contains("arguments") ? json["arguments"].get<std::vector<std::string>>()
                                                              : shell_split(json.at("command").get<std::string>());
  const CompileCommand command = parse_compile_command(words, folder, std::ranges::any_of(words, is_nvcc));
  Entry entry{command.unit};
  entry.unit.file = (folder / json.at("file").get<std::string>()).lexically_normal();
  entry.target = entry.unit.file.stem();
  for (const fs::path& part : command.output)
    if (part.extension() == ".dir") entry.target = part.stem();
  entry.has_main = fs::is_regular_file(entry.unit.file) && defines_main(read_file(entry.unit.file));
  return entry;
}

std::vector<Entry> read_entries(const fs::path& file) {
  try {
    std::vector<Entry> entries;
    for (const nlohmann::json& json : nlohmann::json::parse(read_file(file))) entries.push_back(read_entry(json, file));
    std::erase_if(entries, [](const Entry& entry) { return !is_source_file(entry.unit.file); });
    return entries;
  } catch (const nlohmann::json::exception& error) {
    throw UsageError(fmt::format("{} is not a compilation database: {}", file.string(), error.what()));
  }
}

}  // namespace

// The database says nothing of linking. The program is taken to be one `main`, and all that no other `main` owns.
Build read_compilation_database(const fs::path& file, const Settings& settings) {
  const std::vector<Entry> entries = read_entries(file);
  std::vector<std::string> others;
  for (const Entry& entry : entries)
    if (entry.has_main && std::ranges::find(others, entry.target) == others.end()) others.push_back(entry.target);
  if (others.empty() && entries.empty()) throw UsageError(fmt::format("{} names no source file", file.string()));
  if (settings.target.empty() ? others.size() > 1 : std::ranges::find(others, settings.target) == others.end())
    throw UsageError(
        fmt::format("{} has these programs: {}. Name one with --target.", file.string(), fmt::join(others, ", ")));
  std::erase_if(others,
                [&](const std::string& target) { return settings.target.empty() || target == settings.target; });

  Build build;
  for (const Entry& entry : entries) {
    const bool taken = std::ranges::find(build.units, entry.unit.file, &Unit::file) != build.units.end();
    if (!taken && std::ranges::find(others, entry.target) == others.end()) build.units.push_back(entry.unit);
  }
  return build;
}

}  // namespace cushrink

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>

#include "oracle/project/build.h"
#include "oracle/project/cannot_join.h"
#include "support/errors.h"
#include "support/text.h"

namespace cushrink {
namespace {

using nlohmann::json;

// A configured build folder, read through CMake's file API.
class Reply {
 public:
  Reply(const fs::path& source_folder, const fs::path& build_folder)
      : source_folder_(source_folder), build_folder_(build_folder) {
    const fs::path folder = build_folder / ".cmake/api/v1/reply";
    for (const auto& entry : fs::directory_iterator(folder)) {
      if (!entry.path().filename().string().starts_with("codemodel-v2")) continue;
      const json model = json::parse(read_file(entry.path()));
      for (const json& target : model.at("configurations").at(0).at("targets"))
        targets_[target.at("id")] = json::parse(read_file(folder / target.at("jsonFile").get<std::string>()));
    }
  }

  const json& executable(const std::string& wanted, const fs::path& project) const {
    std::vector<std::string> names;
    const json* found = nullptr;
    for (const auto& [id, target] : targets_) {
      if (target.at("type") != "EXECUTABLE") continue;
      names.push_back(target.at("name"));
      if (wanted.empty() || names.back() == wanted) found = &target;
    }
    if (names.empty()) throw CannotJoin(fmt::format("the CMake project {} makes no executable", project.string()));
    if (found && (!wanted.empty() || names.size() == 1)) return *found;
    throw UsageError(fmt::format("{} {}. Give --target with one of: {}", project.string(),
                                 wanted.empty() ? "has several executables" : "has no executable " + wanted,
                                 fmt::join(names, ", ")));
  }

  Build build_of(const json& executable) const {
    Build build{.libraries = libraries_of(executable)};
    std::set<std::string> seen;
    add_units(executable, seen, build.units);
    return build;
  }

 private:
  static std::vector<std::string> words_of(const json& fragments) {
    std::vector<std::string> words;
    for (const json& fragment : fragments) {
      for (std::string& word : shell_split(fragment.at("fragment").get<std::string>()))
        words.push_back(std::move(word));
    }
    return words;
  }

  // The project's own libraries are merged in as sources.
  std::vector<std::string> libraries_of(const json& target) const {
    const CompileCommand link = parse_compile_command(
        words_of(target.value("/link/commandFragments"_json_pointer, json::array())), build_folder_, false);
    std::vector<std::string> libraries = link.libraries;
    for (const fs::path& input : link.inputs)
      if (fs::is_regular_file(input)) libraries.push_back(input);
    return libraries;
  }

  // The file API leaves out -rdc.
  bool is_separable(const json& target) const {
    const fs::path file = build_folder_ / "compile_commands.json";
    const std::string commands = fs::exists(file) ? read_file(file) : "";
    const std::string objects = fmt::format("CMakeFiles/{}.dir/", target.at("name").get<std::string>());
    return std::ranges::any_of(lines_of(commands), [&](std::string_view line) {
      return contains_any(line, {objects}) && contains_any(line, {" -rdc=true ", " -dc "});
    });
  }

  Unit unit_of(const json& group) const {
    Unit unit = parse_compile_command(words_of(group.value("compileCommandFragments", json::array())), build_folder_,
                                      group.at("language") == "CUDA")
                    .unit;
    for (const json& include : group.value("includes", json::array()))
      (include.value("isSystem", false) ? unit.system_folders : unit.include_folders)
          .push_back(build_folder_ / include.at("path").get<std::string>());
    for (const json& definition : group.value("defines", json::array()))
      unit.definitions.push_back(definition.at("define"));
    return unit;
  }

  void add_units(const json& target, std::set<std::string>& seen, std::vector<Unit>& units) const {
    if (!seen.insert(target.at("id")).second) return;
    for (const json& dependency : target.value("dependencies", json::array())) {
      const auto library = targets_.find(dependency.at("id"));
      if (library != targets_.end() && library->second.at("type").get<std::string>().ends_with("_LIBRARY"))
        add_units(library->second, seen, units);
    }
    const bool separable = is_separable(target);
    for (const json& source : target.at("sources")) {
      if (!source.contains("compileGroupIndex")) continue;
      Unit unit = unit_of(target.at("compileGroups").at(source["compileGroupIndex"].get<std::size_t>()));
      unit.file = (source_folder_ / source.at("path").get<std::string>()).lexically_normal();
      if (separable) unit.flags.emplace_back("-rdc=true");
      if (is_source_file(unit.file)) units.push_back(std::move(unit));
    }
  }

  fs::path source_folder_;
  fs::path build_folder_;
  std::map<std::string, json> targets_;
};

Build configure(const fs::path& folder, const Settings& settings, Side side) {
  const auto sandbox = std::make_shared<const Sandbox>(folder);
  const fs::path build_folder = sandbox->root() / "build";
  fs::create_directories(build_folder / ".cmake/api/v1/query");
  write_file(build_folder / ".cmake/api/v1/query/codemodel-v2", "");
  std::vector<std::string> words{"cmake",
                                 "-S",
                                 sandbox->folder(),
                                 "-B",
                                 build_folder,
                                 "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                                 side == Side::debug ? "-DCMAKE_BUILD_TYPE=Debug" : "-DCMAKE_BUILD_TYPE=Release",
                                 "-DCMAKE_CUDA_COMPILER=" + settings.build(side).nvcc.string(),
                                 "-DCMAKE_CUDA_ARCHITECTURES=" + settings.architecture.substr(3)};
  words.insert(words.end(), {"-G", find_program("make") ? "Unix Makefiles" : "Ninja"});
  words.insert(words.end(), settings.cmake_arguments.begin(), settings.cmake_arguments.end());
  const ProcessResult result = run(sandbox->command(words));
  if (!result.succeeded()) {
    throw UsageError(fmt::format("CMake cannot configure {}. If it needs options, give each with --cmake-arg.\n{}",
                                 folder.string(), sandbox->hide(result.err)));
  }
  const Reply reply(sandbox->folder(), build_folder);
  Build build = reply.build_of(reply.executable(settings.target, folder));
  build.sandbox = sandbox;
  return build;
}

}  // namespace

Both<Build> read_cmake_project(const fs::path& folder, const Settings& settings) {
  if (!find_program("cmake"))
    throw EnvironmentError(fmt::format("{} is a CMake project, but cmake is not on PATH", folder.string()));
  return for_both([&](Side side) { return configure(folder, settings, side); });
}

}  // namespace cushrink

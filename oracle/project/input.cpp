#include "oracle/project/input.h"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/project/cannot_join.h"
#include "oracle/project/clashes.h"
#include "oracle/project/definitions.h"
#include "oracle/project/headers.h"
#include "oracle/project/project_flags.h"
#include "oracle/run/executable.h"
#include "oracle/toolchain/toolkit.h"
#include "support/errors.h"

namespace cushrink {
namespace {

using Paths = std::vector<fs::path>;

struct Project {
  fs::path folder;
  Both<Build> builds;
};

fs::path common_folder(const std::vector<Unit>& units) {
  fs::path folder = units.front().file.parent_path();
  for (const Unit& unit : units) {
    while (unit.file.lexically_relative(folder).string().starts_with("../")) folder = folder.parent_path();
  }
  return folder;
}

Project of_files(Paths files) {
  // `*.cu *.cuh` names headers too, and those come by their #include lines.
  const auto is_header = [](const fs::path& file) {
    return file.extension().string().starts_with(".h") || file.extension() == ".cuh";
  };
  if (!std::ranges::all_of(files, is_header)) std::erase_if(files, is_header);
  Build build;
  for (const fs::path& file : files) {
    if (fs::is_directory(file))
      throw UsageError(fmt::format("{} is a folder. Give one project, or only source files.", file.string()));
    if (std::ranges::find(build.units, file, &Unit::file) == build.units.end()) build.units.push_back({file});
  }
  return {common_folder(build.units), {build, build}};
}

Project of_database(const fs::path& file, const Settings& settings) {
  const Build build = read_compilation_database(file, settings);
  // The database is of one configuration, and assertions belong to the debug build.
  Both<Build> builds{build, build};
  for (Unit& unit : builds.debug.units) std::erase(unit.definitions, "NDEBUG");
  const fs::path sources = common_folder(build.units);
  const fs::path above = file.parent_path().parent_path();
  for (const fs::path& folder : {file.parent_path(), above}) {
    const bool holds_sources = !sources.lexically_relative(folder).string().starts_with("..");
    if (holds_sources && (folder != above || fs::exists(above / "CMakeLists.txt"))) return {folder, builds};
  }
  return {sources, builds};
}

Project of_folder(const fs::path& folder, const Settings& settings) {
  if (fs::exists(folder / "CMakeLists.txt")) return {folder, read_cmake_project(folder, settings)};
  if (fs::exists(folder / "compile_commands.json")) return of_database(folder / "compile_commands.json", settings);
  Paths files;
  for (const auto& entry : fs::directory_iterator(folder))
    if (is_source_file(entry.path())) files.push_back(entry.path());
  if (files.empty()) {
    throw UsageError(
        fmt::format("{} has no CMakeLists.txt, compile_commands.json or source file. Name the sources, or give "
                    "--build-debug and --build-release.",
                    folder.string()));
  }
  std::ranges::sort(files);
  return of_files(files);
}

bool has_build_commands(const Settings& settings) {
  return !settings.debug.command.empty() || !settings.release.command.empty();
}

Project read_project(Paths paths, const Settings& settings) {
  for (fs::path& path : paths) {
    if (!fs::exists(settings.working_folder / path))
      throw UsageError(fmt::format("cannot read {}: no such file or folder", path.string()));
    path = settings.working_folder / path;
    path = fs::is_directory(path) ? fs::canonical(path) : fs::canonical(path.parent_path()) / path.filename();
  }
  const bool one_folder = paths.size() == 1 && fs::is_directory(paths.front());
  if (has_build_commands(settings)) {
    const fs::path folder = one_folder ? paths.front() : settings.working_folder;
    return {folder, watch_build_commands(folder, settings)};
  }
  if (paths.empty())
    throw UsageError("name the program: source files, a CMake project's folder or a compile_commands.json");
  if (one_folder) return of_folder(paths.front(), settings);
  if (paths.size() == 1 && paths.front().filename() == "CMakeLists.txt")
    return of_folder(paths.front().parent_path(), settings);
  if (paths.size() == 1 && paths.front().extension() == ".json") return of_database(paths.front(), settings);
  return of_files(paths);
}

// The unit's text under its own definitions. `defined` are those in force before it, and then after it.
Source with_definitions(const Source& text, const Unit& unit, std::vector<std::string>& defined) {
  std::string before;
  for (const std::string& old : defined)
    if (std::ranges::find(unit.definitions, old) == unit.definitions.end())
      before += "#undef " + old.substr(0, old.find('=')) + "\n";
  for (std::string definition : unit.definitions) {
    if (std::ranges::find(defined, definition) != defined.end()) continue;
    const std::size_t equals = definition.find('=');
    before +=
        "#define " + (equals == std::string::npos ? definition + " 1" : definition.replace(equals, 1, " ")) + "\n";
  }
  defined = unit.definitions;
  const Source parts[] = {Source(before), text};
  return Source::join(parts);
}

// The units as one text, with `main` last.
Source merge(std::vector<Unit> units, Headers& headers) {
  const auto has_main = [&](const Unit& unit) { return defines_main(headers.load(unit.file).text()); };
  if (const auto first = std::ranges::find_if(units, has_main); first != units.end()) {
    if (const auto second = std::find_if(first + 1, units.end(), has_main); second != units.end()) {
      throw CannotJoin(fmt::format("{} and {} both define main. Give the sources of one program.",
                                   first->file.filename().string(), second->file.filename().string()));
    }
    std::rotate(first, first + 1, units.end());
  }
  std::vector<Source> parts;
  parts.reserve(units.size());
  for (const Unit& unit : units) parts.push_back(headers.load(unit.file));
  if (parts.size() > 1) resolve_clashes(parts);
  std::vector<std::string> defined;
  for (std::size_t i = 0; i < units.size(); ++i)
    parts[i] = with_definitions(headers.expand(parts[i], units[i]), units[i], defined);
  return Source::join(parts);
}

}  // namespace

Input load_input(const std::vector<fs::path>& paths, const Settings& given) {
  Input input{.settings = resolve(given)};
  Settings& settings = input.settings;
  Project project = read_project(paths, settings);
  settings.project_folder = project.folder;
  const Unit from_user = parse_compile_command(nvcc_flags(settings, Side::release), settings.working_folder, true).unit;
  take_flags(project.builds, has_build_commands(settings), settings);
  Build& build = project.builds.release;
  if (has_build_commands(settings)) {
    settings.working_folder = project.folder;
    settings.target = build.sandbox->original(build.executable).lexically_relative(project.folder);
  }
  for (Unit& unit : build.units)
    unit.include_folders.insert(unit.include_folders.end(), from_user.include_folders.begin(),
                                from_user.include_folders.end());

  Headers headers(project.folder, {toolkit(settings.release.nvcc).include_folder, "/usr/include"}, build.sandbox);
  input.source = headers.load(build.units.front().file);
  if (build.units.size() > 1 || file_name_for(input.source).ends_with(".cu"))
    input.source = merge(build.units, headers);
  if (headers.needs_folders()) add_include_folders(build, settings);
  add_implied_libraries(input.source.text(), settings);
  input.originals.assign(headers.loaded().begin(), headers.loaded().end());
  return input;
}

}  // namespace cushrink

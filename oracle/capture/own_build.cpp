#include "oracle/capture/own_build.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <fstream>

#include "emulator/runtime/protocol.h"
#include "oracle/project/build.h"
#include "support/errors.h"
#include "support/text.h"

namespace cushrink::capture {
namespace {

using Words = std::vector<std::string>;

Words configure_words(const fs::path& source, const fs::path& build, const Settings& settings) {
  Words words{"cmake",
              "-S" + source.string(),
              "-B" + build.string(),
              "-DCMAKE_BUILD_TYPE=Release",
              "-DCMAKE_CUDA_COMPILER=" + settings.release.nvcc.string(),
              "-DCMAKE_CUDA_ARCHITECTURES=" + settings.architecture.substr(3),
              find_program("make") ? "-GUnix Makefiles" : "-GNinja"};
  if (!settings.on_gpu()) words.emplace_back("-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared");
  words.insert(words.end(), settings.cmake_arguments.begin(), settings.cmake_arguments.end());
  return words;
}

bool is_program(const fs::path& file) {
  std::string start(4, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), 4);
  return start == "\177ELF" && ::access(file.c_str(), X_OK) == 0 && !contains_any(file.filename().native(), {".so"}) &&
         !contains_any(file.native(), {"/CMakeFiles/"});
}

}  // namespace

OwnBuild::OwnBuild(const fs::path& project, const Settings& settings, const Runner& run_step) : settings_(settings) {
  const bool by_cmake = settings.release.command.empty();
  sandbox_ = std::make_shared<const Sandbox>(by_cmake ? settings.working_folder : project);
  settings_.project_folder = project;
  std::vector<Command> steps;
  if (by_cmake) {
    if (!find_program("cmake"))
      throw EnvironmentError(fmt::format("{} is a CMake project, but cmake is not on PATH", project.string()));
    Words build{"cmake", "--build", build_folder(), "--parallel", std::to_string(settings.jobs)};
    if (!settings.target.empty()) build.insert(build.end(), {"--target", settings.target});
    // The sandbox keeps what CMake writes among the sources out of the user's folder.
    steps = {sandbox_->command(configure_words(project, build_folder(), settings)), sandbox_->command(build)};
  } else {
    copy_ahead(project, *sandbox_);
    steps = {sandbox_->command(sandbox_->shell(settings.release.command))};
    steps.front().environment["MAKEFLAGS"] = "B";
  }
  write_file(sandbox_->root() / ".start", "");
  start_ = fs::last_write_time(sandbox_->root() / ".start");
  for (Command& step : steps) {
    step.environment.insert(
        {{"CCACHE_DISABLE", "1"},
         {"PATH", settings.release.nvcc.parent_path().string() + ':' + protocol::text_setting("PATH")}});
    const ProcessResult result = run_step(step);
    if (result.succeeded()) continue;
    throw UsageError(fmt::format("{} does not build.{}\n{}", project.string(),
                                 by_cmake ? " If CMake needs options, give each with --cmake-arg." : "",
                                 sandbox_->hide(result.err.empty() ? result.out : result.err)));
  }
}

fs::path OwnBuild::build_folder() const {
  return settings_.release.command.empty() ? sandbox_->root() / ".build" : sandbox_->folder();
}

Command OwnBuild::command(const std::string& line) const {
  // --run names what CMake built as from within its build folder.
  const bool moves = settings_.release.command.empty() && !settings_.run_command.empty();
  Command command =
      sandbox_->command(sandbox_->shell(moves ? shell_join({"cd", build_folder()}) + " && " + line : line));
  command.environment[protocol::project_variable] = settings_.project_folder;
  return command;
}

std::string OwnBuild::run_line() const {
  Words names;
  fs::path found;
  for (const auto& entry : fs::recursive_directory_iterator(build_folder())) {
    if (!entry.is_regular_file() || entry.last_write_time() <= start_ || !is_program(entry.path())) continue;
    found = entry.path();
    if (found.filename() == settings_.target) return shell_join({found});
    names.push_back(found.filename());
  }
  if (names.size() == 1) return shell_join({found});
  if (names.empty())
    throw UsageError(
        "the build compiled and linked no program. It must build from the sources, also when they have not changed. "
        "For a library, give the command that uses it with --run.");
  throw UsageError(
      fmt::format("the build makes several executables. Give --target with one of: {}", fmt::join(names, ", ")));
}

}  // namespace cushrink::capture

// Runs a project's own build on a copy, and learns its sources and flags from the compilers that it starts.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "emulator/runtime/protocol.h"
#include "oracle/project/build.h"
#include "oracle/project/cannot_join.h"
#include "support/errors.h"
#include "support/stop.h"
#include "support/text.h"

namespace cushrink {
namespace {

std::vector<CompileCommand> commands_in(const std::string& trace) {
  std::vector<CompileCommand> commands;
  for (const std::string_view line : lines_of(trace)) {
    const std::vector<std::string_view> fields = pieces_of(line, '\t');
    if (fields.size() < 4 || fields[0] != "command") continue;
    const std::string tool(fields[2]);
    CompileCommand command = parse_compile_command({fields.begin() + 3, fields.end()}, fields[1], is_nvcc(tool));
    const auto archive = std::ranges::find(command.inputs, ".a", &fs::path::extension);
    if (tool.ends_with("ar") && archive != command.inputs.end()) command.output = *archive;
    if (command.output.empty() && command.links) command.output = fs::path(fields[1]) / "a.out";
    if (command.output.extension() == ".a" || command.output.extension() == ".so") command.links = false;
    if (!command.output.empty()) {
      commands.push_back(std::move(command));
      continue;
    }
    for (const fs::path& source : command.inputs) {
      if (is_source_file(source))
        commands.push_back(
            {command.unit, {source}, {}, command.output_folder / source.filename().replace_extension(".o"), false});
    }
  }
  return commands;
}

// Follows objects and libraries back to the sources that they were made from.
void add_inputs(const CompileCommand& command, const std::vector<CompileCommand>& commands, std::set<fs::path>& seen,
                Build& build) {
  if (!seen.insert(command.output).second) return;
  const auto follow = [&](const auto& is_wanted) {
    const auto maker = std::find_if(commands.rbegin(), commands.rend(),
                                    [&](const CompileCommand& other) { return is_wanted(other.output); });
    if (maker != commands.rend()) add_inputs(*maker, commands, seen, build);
    return maker != commands.rend();
  };
  for (const fs::path& input : command.inputs) {
    if (is_source_file(input)) {
      build.units.emplace_back(command.unit).file = input;
    } else if (!follow([&](const fs::path& made) { return made == input; }) && input.has_extension() &&
               fs::is_regular_file(input)) {
      build.libraries.push_back(build.sandbox->original(input));
    }
  }
  for (const std::string& library : command.libraries) {
    const std::string name = library.substr(2);
    if (library.starts_with("-L")) {
      build.libraries.push_back("-L" + build.sandbox->original(name).string());
    } else if (!follow([&](const fs::path& made) { return made.stem() == "lib" + name && made.extension() != ".o"; })) {
      build.libraries.push_back(library);
    }
  }
}

// The executable that --target or --run names, or else the last.
const CompileCommand* chosen_link(const std::vector<CompileCommand>& commands, const Settings& settings) {
  const std::vector<std::string> words =
      settings.target.empty() ? shell_split(settings.run_command) : std::vector{settings.target};
  const CompileCommand* last = nullptr;
  const CompileCommand* named = nullptr;
  for (const CompileCommand& command : commands) {
    if (!command.links || command.inputs.empty() || contains_any(command.output.string(), {"/CMakeFiles/"})) continue;
    last = &command;
    if (std::ranges::any_of(words, [&](const fs::path& word) { return word.filename() == command.output.filename(); }))
      named = &command;
  }
  return named || !settings.target.empty() ? named : last;
}

Build watch(const fs::path& folder, const Settings& settings, Side side) {
  const std::string& line = settings.build(side).command;
  const auto sandbox = std::make_shared<const Sandbox>(folder);
  copy_ahead(folder, *sandbox);
  Command command = sandbox->command(sandbox->shell(line));
  const char* const path = std::getenv("PATH");
  command.environment.insert({{protocol::commands_variable, "1"},
                              {"MAKEFLAGS", "B"},
                              {"CCACHE_DISABLE", "1"},
                              {"PATH", fmt::format("{}:{}", settings.build(side).nvcc.parent_path().string(),
                                                   path ? path : "/usr/bin:/bin")}});
  const ProcessResult result = run(command);

  const std::vector<CompileCommand> commands = commands_in(sandbox->trace());
  Build build{.sandbox = sandbox};
  if (const CompileCommand* link = chosen_link(commands, settings)) {
    std::set<fs::path> seen;
    add_inputs(*link, commands, seen, build);
    build.executable = link->output;
  } else if (!result.succeeded() && !commands.empty() && !commands.back().links) {
    // The compiler may have crashed, which the examination will tell from a refusal.
    std::set<fs::path> seen;
    add_inputs(commands.back(), commands, seen, build);
  }
  if (build.units.empty()) {
    const std::string command_name = fmt::format("--build-{} ({})", side_name(side), line);
    if (result.succeeded()) throw CannotJoin(command_name + " compiled and linked no program");
    throw UsageError(fmt::format("{} failed:\n{}", command_name, sandbox->hide(result.err)));
  }
  return build;
}

}  // namespace

void copy_ahead(const fs::path& folder, const Sandbox& sandbox) {
  constexpr std::uintmax_t largest_file = 1 << 20;
  int files_left = 20000;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied), end;
       entry != end && files_left-- > 0; entry.increment(ignored)) {
    throw_if_stopped();
    const fs::path& path = entry->path();
    if (entry->is_directory(ignored)) {
      if (path.filename() == ".git" || path == sandbox.root() || fs::exists(path / "CMakeCache.txt", ignored)) {
        entry.disable_recursion_pending();
      } else {
        fs::create_directory(sandbox.place(path), ignored);
      }
    } else if (entry->file_size(ignored) <= largest_file) {
      fs::copy_file(path, sandbox.place(path), ignored);
    }
  }
}

Both<Build> watch_build_commands(const fs::path& folder, const Settings& settings) {
  if (settings.debug.command.empty() || settings.release.command.empty())
    throw UsageError("give both --build-debug and --build-release, or neither");
  return for_both([&](Side side) { return watch(folder, settings, side); });
}

}  // namespace cushrink

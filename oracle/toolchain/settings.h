#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "source/dialect.h"

namespace cushrink {

enum class Side { debug, release };
enum class DeviceChoice { automatic, gpu, emulator };

struct BuildSettings {
  std::filesystem::path nvcc;
  std::vector<std::string> flags;
  std::string command;  // --build-debug or --build-release.
};

// How the user's program is built, run and compared. Paths are absolute.
struct Settings {
  DeviceChoice device = DeviceChoice::automatic;
  BuildSettings debug{.flags = {"-g", "-G", "-O0"}};
  BuildSettings release{.flags = {"-O3"}};
  std::vector<std::string> common_flags;  // After `--`, and from the project's build.
  std::string architecture;               // "sm_90".
  std::string target;                     // Of a CMake project.
  std::string run_command;                // --run.
  std::filesystem::path working_folder;   // Where the user stood: relative arguments and flags start here.
  std::filesystem::path project_folder;   // Of the input. Data files that are not in the working folder may be here.
  std::vector<std::string> arguments;
  std::optional<std::filesystem::path> standard_input;
  std::shared_ptr<const std::string> piped_input;  // What `standard_input` gave, if it can be read only once.
  std::vector<std::string> compared_files;
  std::vector<std::string> ignored_patterns;
  double tolerance = 0;
  bool emulator_is_reference = false;
  unsigned jobs = 1;
  std::vector<std::string> cmake_arguments;
  std::string kernel_pattern;   // --kernel. Empty selects all.
  std::string failure_pattern;  // --fails-with.

  const BuildSettings& build(Side side) const { return side == Side::debug ? debug : release; }
  bool on_gpu() const { return device == DeviceChoice::gpu; }
};

// Finds nvcc, settles `automatic` and the architecture, and makes the paths in flags absolute. Everything else in the
// oracle takes resolved settings. Throws EnvironmentError if nvcc, or a GPU that was asked for, is missing.
Settings resolve(Settings settings);

// Part of resolving, for settings that go to another process first. Throws UsageError.
void read_piped_input(Settings& settings);

// The side's flags, the common ones, and -arch unless those name one.
std::vector<std::string> nvcc_flags(const Settings& settings, Side side);

// The same for -ptx or -cubin, which the caller adds: with no other phase, and only the settled architecture.
std::vector<std::string> device_code_flags(const Settings& settings, Side side);

Dialect dialect_of(const Settings& settings, Side side = Side::release);

// What the side's flags define, by name.
using Macros = std::map<std::string, std::string, std::less<>>;
Macros macros_of(const Settings& settings, Side side);

void to_json(nlohmann::json& json, const Settings& settings);
void from_json(const nlohmann::json& json, Settings& settings);

}  // namespace cushrink

#include "oracle/toolchain/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "oracle/toolchain/nvcc_options.h"
#include "oracle/toolchain/toolkit.h"
#include "support/bytes_as_text.h"
#include "support/errors.h"
#include "support/files.h"

namespace cushrink {
namespace {

using Flags = std::vector<std::string>;

using Role = NvccOption::Role;
using Takes = NvccOption::Takes;

// A bare name that is not in the folder is left for the compiler to search for.
std::string absolute_if_there(const std::string& path, const fs::path& folder) {
  std::error_code ignored;
  const bool bare = path.find('/') == std::string::npos;
  return bare && !fs::exists(folder / path, ignored) ? path : (folder / path).lexically_normal().string();
}

Flags joined(Flags first, const Flags& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// nvcc refuses these beside -G, -ptx or -cubin.
Flags link_time_flags() { return {"--dlink-time-opt", "--lto"}; }

// nvcc would split one path that has a comma, as "-I$PWD" may give.
Flags paths_in(const NvccFlag& flag, const fs::path& folder) {
  const std::string whole = fmt::to_string(fmt::join(flag.values, ","));
  std::error_code ignored;
  return fs::exists(folder / whole, ignored) ? Flags{whole} : flag.values;
}

// The same flags for any working folder: with absolute paths, and the words of their options files.
Flags portable(const Flags& flags, const fs::path& folder) {
  Flags result;
  for (const NvccFlag& flag : parse_flags(with_option_files(flags, folder))) {
    const fs::path word = flag.words.front();
    if (flag.option && (flag.option->takes == Takes::path || flag.option->takes == Takes::paths)) {
      for (const std::string& path : paths_in(flag, folder))
        result.push_back(spell_flag(flag.option->name, absolute_if_there(path, folder)));
    } else if (!word.string().starts_with('-') &&
               (word.extension() == ".a" || word.extension() == ".o" || word.extension() == ".so")) {
      result.push_back(absolute_if_there(word, folder));
    } else {
      result = joined(std::move(result), flag.words);
    }
  }
  return result;
}

std::string architecture_for(const Settings& settings) {
  const std::string of_device =
      settings.on_gpu() ? toolkit(settings.release.nvcc).architecture_for(gpus().front()) : "sm_90";
  return architecture_for_gpu(named_architectures(joined(settings.release.flags, settings.common_flags)), of_device)
      .value_or(of_device);
}

DeviceChoice settle_device(const Settings& settings) {
  if (settings.device == DeviceChoice::emulator) return settings.device;
  if (!gpus().empty()) return DeviceChoice::gpu;
  if (settings.emulator_is_reference) {
    throw EnvironmentError("--reference emulator compares a GPU with the emulator, but no GPU is visible");
  }
  if (settings.device == DeviceChoice::automatic) return DeviceChoice::emulator;
  throw EnvironmentError("no GPU is visible. Check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --device emulator.");
}

}  // namespace

void read_piped_input(Settings& settings) {
  constexpr std::size_t most_bytes = 256 << 20;
  if (!settings.standard_input || settings.piped_input) return;
  const fs::path path = settings.working_folder / *settings.standard_input;
  std::error_code ignored;
  // /dev/stdin may lead to a plain file, but to another in the next process.
  if (!fs::is_other(path, ignored) && !(path.string().starts_with("/dev/") && fs::is_symlink(path, ignored))) return;
  std::string bytes = read_file(path, most_bytes + 1);
  if (bytes.size() > most_bytes) {
    throw UsageError(fmt::format("{} gives more than {} MiB. Save the input in a file, and name that with --stdin.",
                                 path.string(), most_bytes >> 20));
  }
  settings.piped_input = std::make_shared<const std::string>(std::move(bytes));
}

Settings resolve(Settings settings) {
  settings.working_folder =
      settings.working_folder.empty() ? fs::current_path() : fs::absolute(settings.working_folder);
  if (settings.standard_input) settings.standard_input = settings.working_folder / *settings.standard_input;
  read_piped_input(settings);
  for (BuildSettings* build : {&settings.debug, &settings.release}) {
    build->nvcc = toolkit(build->nvcc).nvcc;
    build->flags = portable(build->flags, settings.working_folder);
  }
  settings.common_flags = portable(settings.common_flags, settings.working_folder);
  settings.device = settle_device(settings);
  if (settings.architecture.empty()) settings.architecture = architecture_for(settings);
  return settings;
}

Flags nvcc_flags(const Settings& settings, Side side) {
  Flags flags = joined(settings.build(side).flags, settings.common_flags);
  if (has_flag(flags, {"--device-debug"})) flags = without_flags(flags, link_time_flags());
  // Without a GPU, nvcc takes `native` for its oldest architecture.
  if (!settings.on_gpu()) flags = without_flags(flags, {"--gpu-architecture=native"});
  if (!has_flag(flags, {"--gpu-architecture", "--generate-code"})) flags.push_back("-arch=" + settings.architecture);
  return flags;
}

Flags device_code_flags(const Settings& settings, Side side) {
  Flags flags = without_flags(nvcc_flags(settings, side), link_time_flags());
  flags = without_role(without_role(flags, Role::phase), Role::architecture);
  flags.push_back("-arch=" + settings.architecture);
  return flags;
}

Dialect dialect_of(const Settings& settings, Side side) {
  Dialect dialect = toolkit(settings.release.nvcc).dialect();
  dialect.architecture = settings.architecture;
  for (const NvccFlag& flag : parse_flags(nvcc_flags(settings, side))) {
    for (const std::string& value : flag.values) {
      const std::string name(flag.option->short_name);
      if (name == "-std") dialect.flags.push_back("-std=" + value);
      if (name == "-D" || name == "-U" || name == "-I") dialect.flags.push_back(name + value);
      if (name == "-isystem" || name == "-include") dialect.flags.insert(dialect.flags.end(), {name, value});
    }
  }
  return dialect;
}

Macros macros_of(const Settings& settings, Side side) {
  Macros macros;
  for (const std::string& flag : dialect_of(settings, side).flags) {
    if (flag.starts_with("-U")) macros.erase(flag.substr(2));
    if (!flag.starts_with("-D")) continue;
    const std::size_t equals = flag.find('=');
    macros[flag.substr(0, equals).substr(2)] = equals == std::string::npos ? "1" : flag.substr(equals + 1);
  }
  return macros;
}

NLOHMANN_JSON_SERIALIZE_ENUM(DeviceChoice, {{DeviceChoice::automatic, "auto"},
                                            {DeviceChoice::gpu, "gpu"},
                                            {DeviceChoice::emulator, "emulator"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildSettings, nvcc, flags, command)

namespace {

// Names each stored field once, for both directions.
template <typename AnySettings, typename Visit>
void for_each_field(AnySettings& settings, Visit visit) {
  visit("device", settings.device);
  visit("debug", settings.debug);
  visit("release", settings.release);
  visit("common_flags", settings.common_flags);
  visit("architecture", settings.architecture);
  visit("target", settings.target);
  visit("run_command", settings.run_command);
  visit("working_folder", settings.working_folder);
  visit("project_folder", settings.project_folder);
  visit("arguments", settings.arguments);
  visit("compared_files", settings.compared_files);
  visit("ignored_patterns", settings.ignored_patterns);
  visit("tolerance", settings.tolerance);
  visit("emulator_is_reference", settings.emulator_is_reference);
  visit("jobs", settings.jobs);
  visit("cmake_arguments", settings.cmake_arguments);
  visit("kernel_pattern", settings.kernel_pattern);
  visit("failure_pattern", settings.failure_pattern);
}

}  // namespace

void to_json(nlohmann::json& json, const Settings& settings) {
  for_each_field(settings, [&](const char* name, const auto& field) { json[name] = field; });
  if (settings.standard_input) json["standard_input"] = *settings.standard_input;
  if (settings.piped_input) json["piped_input"] = bytes_as_text(*settings.piped_input);
}

void from_json(const nlohmann::json& json, Settings& settings) {
  for_each_field(settings, [&](const char* name, auto& field) { field = json.value(name, field); });
  if (json.contains("standard_input")) settings.standard_input = json["standard_input"].get<fs::path>();
  if (json.contains("piped_input"))
    settings.piped_input = std::make_shared<const std::string>(bytes_from_text(json["piped_input"].get<std::string>()));
}

}  // namespace cushrink

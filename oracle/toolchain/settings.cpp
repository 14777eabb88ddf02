#include "oracle/toolchain/settings.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <sstream>

#include "oracle/toolchain/toolkit.h"
#include "support/errors.h"
#include "support/files.h"

namespace cushrink {
namespace {

using Flags = std::vector<std::string>;

// One of nvcc's options that take a value. A one-letter name may touch its value.
struct ValueOption {
  std::string_view name;
  std::string_view long_name;
  bool takes_paths = false;
};

constexpr std::array<ValueOption, 15> value_options{{
    {"-I", "--include-path", true},
    {"-isystem", "--system-include", true},
    {"-include", "--pre-include", true},
    {"-L", "--library-path", true},
    {"-optf", "--options-file", true},
    {"-ccbin", "--compiler-bindir", true},
    {"-D", "--define-macro"},
    {"-U", "--undefine-macro"},
    {"-std", "--std"},
    {"-arch", "--gpu-architecture"},
    {"-gencode", "--generate-code"},
    {"-Xcompiler", "--compiler-options"},
    {"-Xptxas", "--ptxas-options"},
    {"-Xlinker", "--linker-options"},
    {"-Xcicc", "--cicc-options"},
}};

// Where an option's value stands among the flags: the end of one word, from `offset` on.
struct Value {
  const ValueOption* option;
  std::size_t word;
  std::size_t offset;
};

std::optional<Value> value_at(const Flags& flags, std::size_t word) {
  const std::string& flag = flags[word];
  for (const ValueOption& option : value_options) {
    for (const std::string_view name : {option.name, option.long_name}) {
      if (!flag.starts_with(name)) continue;
      if (flag == name) return word + 1 < flags.size() ? std::optional(Value{&option, word + 1, 0}) : std::nullopt;
      if (flag[name.size()] == '=') return Value{&option, word, name.size() + 1};
      if (name.size() == 2) return Value{&option, word, name.size()};
    }
  }
  return {};
}

std::vector<Value> values_in(const Flags& flags) {
  std::vector<Value> values;
  for (std::size_t word = 0; word < flags.size(); ++word) {
    if (const auto value = value_at(flags, word)) {
      values.push_back(*value);
      word = value->word;
    }
  }
  return values;
}

// A bare name that is not in the folder is left for the compiler to search for.
std::string absolute_if_there(const std::string& path, const fs::path& folder) {
  std::error_code ignored;
  const bool bare = path.find('/') == std::string::npos;
  return bare && !fs::exists(folder / path, ignored) ? path : (folder / path).lexically_normal().string();
}

Flags split_list(const std::string& list) {
  Flags items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
  return items;
}

void make_paths_absolute(Flags& flags, const fs::path& folder) {
  for (const Value& value : values_in(flags)) {
    if (!value.option->takes_paths) continue;
    std::string list;
    for (const std::string& path : split_list(flags[value.word].substr(value.offset))) {
      list += (list.empty() ? "" : ",") + absolute_if_there(path, folder);
    }
    flags[value.word].replace(value.offset, std::string::npos, list);
  }
  for (std::string& flag : flags) {
    const fs::path suffix = fs::path(flag).extension();
    if (!flag.starts_with('-') && (suffix == ".a" || suffix == ".o" || suffix == ".so")) {
      flag = absolute_if_there(flag, folder);
    }
  }
}

Flags joined(Flags first, const Flags& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The value of the last -arch or -gencode.
std::optional<std::string> architecture_option(const Flags& flags) {
  std::optional<std::string> text;
  for (const Value& value : values_in(flags)) {
    if (value.option->name == "-arch" || value.option->name == "-gencode")
      text = flags[value.word].substr(value.offset);
  }
  return text;
}

std::string architecture_for(const Settings& settings) {
  const std::string named = architecture_option(joined(settings.release.flags, settings.common_flags)).value_or("");
  if (const std::size_t mark = named.find('_'); mark != std::string::npos) {
    return "sm" + named.substr(mark, named.find(',', mark) - mark);
  }
  return settings.on_gpu() ? gpus().front().architecture : "sm_90";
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

Settings resolve(Settings settings) {
  settings.working_folder =
      settings.working_folder.empty() ? fs::current_path() : fs::absolute(settings.working_folder);
  if (settings.standard_input) settings.standard_input = settings.working_folder / *settings.standard_input;
  for (BuildSettings* build : {&settings.debug, &settings.release}) {
    build->nvcc = toolkit(build->nvcc).nvcc;
    make_paths_absolute(build->flags, settings.working_folder);
  }
  make_paths_absolute(settings.common_flags, settings.working_folder);
  settings.device = settle_device(settings);
  if (settings.architecture.empty()) settings.architecture = architecture_for(settings);
  return settings;
}

Flags nvcc_flags(const Settings& settings, Side side) {
  Flags flags = joined(settings.build(side).flags, settings.common_flags);
  if (!architecture_option(flags)) flags.push_back("-arch=" + settings.architecture);
  return flags;
}

Dialect dialect_of(const Settings& settings, Side side) {
  Dialect dialect = toolkit(settings.release.nvcc).dialect();
  dialect.architecture = settings.architecture;
  const Flags flags = nvcc_flags(settings, side);
  for (const Value& value : values_in(flags)) {
    const std::string name(value.option->name);
    const std::string text = flags[value.word].substr(value.offset);
    if (name == "-std") dialect.flags.push_back("-std=" + text);
    if (name == "-D" || name == "-U") dialect.flags.push_back(name + text);
    for (const std::string& path : split_list(text)) {
      if (name == "-I") dialect.flags.push_back(name + path);
      if (name == "-isystem" || name == "-include") dialect.flags.insert(dialect.flags.end(), {name, path});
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
}

}  // namespace

void to_json(nlohmann::json& json, const Settings& settings) {
  for_each_field(settings, [&](const char* name, const auto& field) { json[name] = field; });
  if (settings.standard_input) json["standard_input"] = *settings.standard_input;
}

void from_json(const nlohmann::json& json, Settings& settings) {
  for_each_field(settings, [&](const char* name, auto& field) { json.at(name).get_to(field); });
  if (json.contains("standard_input")) settings.standard_input = json["standard_input"].get<fs::path>();
}

}  // namespace cushrink

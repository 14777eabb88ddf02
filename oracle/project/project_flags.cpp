#include "oracle/project/project_flags.h"

#include <algorithm>
#include <set>

#include "oracle/toolchain/nvcc_options.h"
#include "source/tokens.h"
#include "support/text.h"

namespace cushrink {
namespace {

using Flags = std::vector<std::string>;

bool has(const Flags& flags, const std::string& flag) { return std::ranges::find(flags, flag) != flags.end(); }

void add(Flags& flags, const std::string& flag) {
  if (!has(flags, flag)) flags.push_back(flag);
}

bool is_optimisation(const std::string& flag) { return has_flag({flag}, {"--debug", "--device-debug", "--optimize"}); }

std::string define_flag(const std::string& definition) { return spell_flag("--define-macro", definition); }

// nvcc includes the runtime's and the C library's headers before the first line of the text.
bool must_come_first(const std::string& definition) {
  return definition.starts_with('_') || definition.starts_with("CUDA_") || definition.starts_with("NDEBUG");
}

// nvcc takes one value for these. Of several standards the last one here is the newest.
void keep_one(Flags& flags, std::string_view name) {
  std::string best;
  for (const std::string& flag : flags)
    if (has_flag({flag}, {name}) && !flag.ends_with("98")) best = std::max(best, flag);
  std::erase_if(flags, [&](const std::string& flag) { return has_flag({flag}, {name}) && flag != best; });
}

bool is_defined_for(const Build& build, const Unit& twin, const std::string& definition) {
  return std::ranges::any_of(build.units, [&](const Unit& unit) {
    return unit.file.filename() == twin.file.filename() && has(unit.definitions, definition);
  });
}

Flags flags_of(const Build& build, const Build& other_build) {
  Flags flags;
  for (const Unit& unit : build.units) {
    for (const std::string& flag : unit.flags) add(flags, flag);
    for (const fs::path& folder : unit.system_folders) {
      // CMake names the toolkit's own headers as a matter of course.
      if (fs::exists(folder / "cuda_runtime.h")) continue;
      add(flags, spell_flag("--system-include", (build.sandbox ? build.sandbox->original(folder) : folder).string()));
    }
    for (const std::string& definition : unit.definitions)
      if (must_come_first(definition) || !is_defined_for(other_build, unit, definition))
        add(flags, define_flag(definition));
  }
  for (const char* name : {"--std", "--optimize", "--relocatable-device-code", "--maxrregcount", "--compiler-bindir"})
    keep_one(flags, name);
  // CMake names the older standards as a matter of course.
  std::erase_if(flags, [](const std::string& flag) { return flag == "-std=c++11" || flag == "-std=c++14"; });
  return flags;
}

void add_library(Flags& flags, const std::string& library) {
  const fs::path path(library);
  if (contains_any(path.filename().string(), {"cudart", "cudadevrt"}) ||
      has({"-lrt", "-lpthread", "-ldl", "-lm"}, library))
    return;
  if (library.starts_with("-L") &&
      (library.ends_with("/stubs") || fs::exists(fs::path(library.substr(2)) / "libcudadevrt.a")))
    return;
  if (library.starts_with("-L")) return add(flags, spell_flag("--library-path", library.substr(2)));
  if (library.starts_with('-') || path.extension() == ".a" || path.extension() == ".o") return add(flags, library);
  add(flags, spell_flag("--library-path", path.parent_path().string()));
  add(flags, "-l:" + path.filename().string());
}

// A project's architecture gives way to the device's, unless it asks for one model's own instructions, as sm_90a does.
void take_architecture(const Build& build, Settings& settings) {
  for (const Flags* given : {&settings.release.flags, &settings.common_flags})
    if (!named_architectures(*given).empty()) return;
  Flags special;
  for (const Unit& unit : build.units) {
    std::ranges::copy_if(unit.architectures, std::back_inserter(special),
                         [](const std::string& name) { return std::isalpha(name.back()) != 0; });
  }
  const std::string chosen = architecture_for_gpu(special, settings.architecture).value_or("");
  if (chosen.starts_with(settings.architecture)) settings.architecture = chosen;
}

constexpr std::pair<std::string_view, const char*> libraries[] = {
    {"<cublas_v2.h>", "-lcublas"}, {"<cublasLt.h>", "-lcublasLt"}, {"<curand.h>", "-lcurand"},
    {"<cufft.h>", "-lcufft"},      {"<cusparse.h>", "-lcusparse"}, {"<cusolverDn.h>", "-lcusolver"}};

// Whether it includes no header that a folder or a definition could bear on.
bool stands_alone(const Settings& settings, const Source& reproducer) {
  const std::vector<Token> tokens = tokenize(reproducer.text());
  for (std::size_t i = 0; i + 1 < tokens.size(); i++) {
    const std::string_view header = i + 2 < tokens.size() ? tokens[i + 2].text : "";
    if (tokens[i].in_directive && tokens[i].text == "include" && header != "cstdio" && header != "cassert")
      return false;
  }
  return !has_flag(settings.common_flags, {"--pre-include"});
}

template <typename Predicate>
void erase_flags(Settings& settings, const Predicate& is_needless) {
  for (std::vector<std::string>* flags : {&settings.debug.flags, &settings.release.flags, &settings.common_flags})
    *flags = without_flags_if(*flags, is_needless);
}

}  // namespace

void take_flags(Both<Build>& builds, bool exact, Settings& settings) {
  take_architecture(builds.release, settings);
  const Both<Flags> flags{flags_of(builds.debug, builds.release), flags_of(builds.release, builds.debug)};
  const Flags given = settings.common_flags;
  const auto is_overruled = [&](const std::string& flag) {
    return std::ranges::any_of(std::array{"--std", "--relocatable-device-code"}, [&](std::string_view name) {
      return has_flag({flag}, {name}) && has_flag(given, {name});
    });
  };
  Flags common;
  for (const Side side : both_sides) {
    Flags& own = (side == Side::debug ? settings.debug : settings.release).flags;
    const bool replace = exact && own == Settings().build(side).flags;
    if (replace) own.clear();
    for (const std::string& flag : flags[side]) {
      if (is_overruled(flag) || (is_optimisation(flag) && !replace)) continue;
      add(has(flags[other(side)], flag) && !is_optimisation(flag) ? common : own, flag);
    }
  }
  settings.common_flags.insert(settings.common_flags.begin(), common.begin(), common.end());
  for (const std::string& library : builds.release.libraries) add_library(settings.common_flags, library);
  for (Unit& unit : builds.release.units) {
    std::erase_if(unit.definitions,
                  [&](const std::string& definition) { return has(flags.release, define_flag(definition)); });
  }
}

void add_include_folders(const Build& build, Settings& settings) {
  const auto add_folder = [&](const fs::path& folder) {
    add(settings.common_flags,
        spell_flag("--include-path", (build.sandbox ? build.sandbox->original(folder) : folder).string()));
  };
  for (const Unit& unit : build.units) {
    add_folder(unit.file.parent_path());
    std::ranges::for_each(unit.include_folders, add_folder);
  }
}

void add_implied_libraries(const std::string& text, Settings& settings) {
  for (const auto& [header, library] : libraries)
    if (contains_any(text, {header})) add(settings.common_flags, library);
}

Settings without_needless_flags(Settings settings, const Source& reproducer) {
  std::set<std::string_view> words;
  const Both<Macros> macros{macros_of(settings, Side::debug), macros_of(settings, Side::release)};
  for (const Token& token : tokenize(reproducer.text())) words.insert(token.text == "assert" ? "NDEBUG" : token.text);
  for (const Side side : both_sides) {
    for (const auto& [name, value] : macros[side]) {
      for (const Token& token : tokenize(value)) words.insert(token.text);
    }
  }
  const bool is_alone = stands_alone(settings, reproducer);
  const auto is_unused = [&](const std::string& macro) { return !words.contains(macro.substr(0, macro.find('='))); };
  erase_flags(settings, [&](const NvccFlag& flag) {
    if (flag.is("--library") || flag.is("--library-path") || flag.is("--linker-options")) return true;
    const bool is_macro = flag.is("--define-macro") || flag.is("--undefine-macro");
    return is_alone && (flag.is("--include-path") || flag.is("--system-include") ||
                        (is_macro && std::ranges::all_of(flag.values, is_unused)));
  });
  return settings;
}

Settings for_one_launch(Settings settings, const Source& reproducer) {
  settings.arguments.clear();
  settings.standard_input.reset();
  settings.compared_files.clear();
  settings.ignored_patterns.clear();
  settings.failure_pattern = settings.kernel_pattern = "";
  settings.debug.command = settings.release.command = settings.run_command = "";
  const bool is_alone = stands_alone(settings, reproducer);
  const auto is_for_host = [](const std::string& value) {
    return value.starts_with("-W") || value == "-fopenmp" || value == "-fPIC";
  };
  erase_flags(settings, [&](const NvccFlag& flag) {
    return !flag.option || (is_alone && flag.is("--compiler-options") && std::ranges::all_of(flag.values, is_for_host));
  });
  return without_needless_flags(std::move(settings), reproducer);
}

}  // namespace cushrink

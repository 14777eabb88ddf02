#include "oracle/project/project_flags.h"

#include <algorithm>

#include "support/text.h"

namespace cushrink {
namespace {

using Flags = std::vector<std::string>;

bool has(const Flags& flags, const std::string& flag) { return std::ranges::find(flags, flag) != flags.end(); }

void add(Flags& flags, const std::string& flag) {
  if (!has(flags, flag)) flags.push_back(flag);
}

bool is_optimisation(const std::string& flag) { return flag == "-g" || flag == "-G" || flag.starts_with("-O"); }

// nvcc includes the runtime's and the C library's headers before the first line of the text.
bool must_come_first(const std::string& definition) {
  return definition.starts_with('_') || definition.starts_with("CUDA_") || definition.starts_with("NDEBUG");
}

// nvcc takes one value for these. Of several standards the last one here is the newest.
void keep_one(Flags& flags, std::string_view prefix) {
  std::string best;
  for (const std::string& flag : flags)
    if (flag.starts_with(prefix) && !flag.ends_with("98")) best = std::max(best, flag);
  std::erase_if(flags, [&](const std::string& flag) { return flag.starts_with(prefix) && flag != best; });
}

bool is_defined_for(const Build& build, const Unit& twin, const std::string& definition) {
  return std::ranges::any_of(build.units, [&](const Unit& unit) {
    return unit.file.filename() == twin.file.filename() && has(unit.definitions, definition);
  });
}

Flags flags_of(const Build& build, const Build& other_build) {
  Flags flags;
  for (const Unit& unit : build.units) {
    for (const std::string& flag : unit.flags) {
      const bool is_system = flag.starts_with("-isystem=");
      const fs::path folder = is_system && build.sandbox ? build.sandbox->original(flag.substr(9)) : fs::path();
      add(flags, folder.empty() ? flag : "-isystem=" + folder.string());
    }
    for (const std::string& definition : unit.definitions)
      if (must_come_first(definition) || !is_defined_for(other_build, unit, definition)) add(flags, "-D" + definition);
  }
  for (const char* prefix : {"-std=", "-O", "-rdc=", "-maxrregcount=", "-ccbin="}) keep_one(flags, prefix);
  // CMake names the toolkit's own headers and the older standards as a matter of course.
  std::erase_if(flags, [](const std::string& flag) {
    return flag == "-std=c++11" || flag == "-std=c++14" ||
           (flag.starts_with("-isystem=") && fs::exists(fs::path(flag.substr(9)) / "cuda_runtime.h"));
  });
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
  if (library.starts_with('-') || path.extension() == ".a" || path.extension() == ".o") return add(flags, library);
  add(flags, "-L" + path.parent_path().string());
  add(flags, "-l:" + path.filename().string());
}

constexpr std::pair<std::string_view, const char*> libraries[] = {
    {"<cublas_v2.h>", "-lcublas"}, {"<cublasLt.h>", "-lcublasLt"}, {"<curand.h>", "-lcurand"},
    {"<cufft.h>", "-lcufft"},      {"<cusparse.h>", "-lcusparse"}, {"<cusolverDn.h>", "-lcusolver"}};

}  // namespace

void take_flags(Both<Build>& builds, bool exact, Settings& settings) {
  const Both<Flags> flags{flags_of(builds.debug, builds.release), flags_of(builds.release, builds.debug)};
  const Flags given = settings.common_flags;
  const auto is_overruled = [&](const std::string& flag) {
    const std::string name = flag.substr(0, flag.find('='));
    return (name == "-std" || name == "-rdc") &&
           std::ranges::any_of(given, [&](const std::string& own) { return contains_any(own, {name}); });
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
                  [&](const std::string& definition) { return has(flags.release, "-D" + definition); });
  }
}

void add_include_folders(const Build& build, Settings& settings) {
  const auto add_folder = [&](const fs::path& folder) {
    add(settings.common_flags, "-I" + (build.sandbox ? build.sandbox->original(folder) : folder).string());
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

void drop_implied_libraries(Settings& settings) {
  for (const auto& [header, library] : libraries) std::erase(settings.common_flags, library);
}

}  // namespace cushrink

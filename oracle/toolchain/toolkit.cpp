#include "oracle/toolchain/toolkit.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>

#include "oracle/toolchain/gpu_stand_in.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace cushrink {
namespace {

fs::path installed_nvcc() {
  if (auto found = find_program("nvcc")) return *found;
  for (const char* root : {std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"), std::getenv("CONDA_PREFIX")}) {
    if (root == nullptr) continue;
    if (auto found = find_program(fmt::format("{}/bin/nvcc", root))) return *found;
  }
  for (const char* place : {"/usr/local/cuda/bin/nvcc", CUSHRINK_BUILD_NVCC}) {
    if (auto found = find_program(place)) return *found;
  }
  throw EnvironmentError(
      "nvcc is not on PATH, in $CUDA_HOME/bin or in /usr/local/cuda/bin. Install the CUDA Toolkit, or name it with "
      "--nvcc. No GPU is needed.");
}

// nvcc finds its parts from the path that it was called by, so a link to it does not work. A link named nvcc to
// another program, such as ccache, must stay a link.
fs::path callable_nvcc(const fs::path& given) {
  const std::optional<fs::path> found = given.empty() ? installed_nvcc() : find_program(given.string());
  if (!found) throw EnvironmentError(fmt::format("{} is not a program that can be run as nvcc", given.string()));
  fs::path real = fs::canonical(*found);
  return real.filename() == "nvcc" ? real : *found;
}

// The word that follows `marker`.
std::string word_after(const std::string& text, std::string_view marker, const char* ends) {
  const std::size_t at = text.find(marker);
  if (at == std::string::npos) return {};
  const std::size_t begin = at + marker.size();
  return text.substr(begin, text.find_first_of(ends, begin) - begin);
}

// The first of the usual layouts that has a file with this prefix: NVIDIA's, conda's, then a distribution's.
fs::path folder_with(const fs::path& root, const char* leaf, std::string_view prefix) {
  for (const char* layout : {"", "targets/x86_64-linux", "targets/sbsa-linux", "targets/aarch64-linux", "../.."}) {
    for (const char* suffix : {"64", "", "/x86_64-linux-gnu"}) {
      const fs::path folder = (root / layout / (std::string(leaf) + suffix)).lexically_normal();
      std::error_code ignored;
      for (const auto& entry : fs::directory_iterator(folder, ignored)) {
        if (entry.path().filename().string().starts_with(prefix)) return folder;
      }
    }
  }
  return root / leaf;
}

// A wrapper script hides where the toolkit lies, but the real nvcc tells.
fs::path binary_folder(const fs::path& nvcc) {
  if (fs::exists(nvcc.parent_path() / "nvcc.profile")) return nvcc.parent_path();
  const ProcessResult plan = run({.arguments = {nvcc, "--dryrun", "-E", "-x", "cu", "/dev/null"}});
  const fs::path here = word_after(plan.err, "#$ _HERE_=", "\n");
  return here.empty() ? nvcc.parent_path() : here;
}

// The host compiler's search list, without the folders of its built-in headers, which only it can read.
std::vector<std::string> standard_folders_of(const fs::path& nvcc) {
  const ProcessResult answer = run({.arguments = {nvcc, "-E", "-x", "c++", "-Xcompiler", "-v", "/dev/null"},
                                    .environment = {{"LC_ALL", "C"}},
                                    .time_limit = Seconds(60)});
  std::vector<std::string> folders;
  bool is_listed = false;
  for (const std::string_view line : lines_of(answer.err)) {
    is_listed = line.starts_with("#include <...>") || (is_listed && line.starts_with(' '));
    if (!is_listed || !line.starts_with(' ')) continue;
    const fs::path folder = line.substr(1);
    if (!fs::exists(folder / "stdarg.h") && folder.filename() != "include-fixed") folders.push_back(folder);
  }
  return folders;
}

Toolkit inspect(const fs::path& given) {
  Toolkit found{.nvcc = callable_nvcc(given)};
  const ProcessResult answer = run({.arguments = {found.nvcc, "--version"}, .time_limit = Seconds(60)});
  found.version = word_after(answer.out, ", V", " \r\n");
  if (found.version.empty()) {
    throw EnvironmentError(
        fmt::format("{} --version does not answer as nvcc does. {}", found.nvcc.string(), answer.err));
  }
  found.root = binary_folder(found.nvcc).parent_path();
  found.include_folder = folder_with(found.root, "include", "cuda_runtime.h");
  found.library_folder = folder_with(found.root, "lib", "libcudart");
  found.standard_folders = standard_folders_of(found.nvcc);
  return found;
}

// The driver's own version, such as 580.65.06, where the kernel module tells it.
std::string driver_version(int cuda_version) {
  std::string version = fmt::format("CUDA {}.{}", cuda_version / 1000, cuda_version % 1000 / 10);
  std::ifstream module("/proc/driver/nvidia/version");
  for (std::string word; module >> word;) {
    const bool numeric = word.find_first_not_of("0123456789.") == std::string::npos;
    if (numeric && word.find('.') != std::string::npos) return fmt::format("{} ({})", word, version);
  }
  return version;
}

template <typename... Arguments>
bool call(void* driver, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(driver, name));
  return function != nullptr && function(arguments...) == 0;
}

std::vector<Gpu> ask_driver() {
  constexpr int major_attribute = 75;
  constexpr int minor_attribute = 76;
  void* driver = ::dlopen("libcuda.so.1", RTLD_NOW);
  int count = 0;
  int version = 0;
  if (driver == nullptr || !call(driver, "cuInit", 0U) || !call(driver, "cuDeviceGetCount", &count)) return {};
  call(driver, "cuDriverGetVersion", &version);
  std::vector<Gpu> found;
  for (int index = 0; index < count; ++index) {
    int device = 0;
    int major = 0;
    int minor = 0;
    char name[256] = {};
    call(driver, "cuDeviceGet", &device, index);
    call(driver, "cuDeviceGetName", name, static_cast<int>(sizeof name), device);
    call(driver, "cuDeviceGetAttribute", &major, major_attribute, device);
    call(driver, "cuDeviceGetAttribute", &minor, minor_attribute, device);
    found.push_back({name, fmt::format("sm_{}{}", major, minor), driver_version(version)});
  }
  return found;
}

}  // namespace

std::optional<fs::path> Toolkit::tool(std::string_view name) const {
  for (const fs::path& folder : {nvcc.parent_path(), root / "bin", root / "nvvm/bin"}) {
    if (auto found = find_program((folder / name).string())) return found;
  }
  return find_program(name);
}

// conda keeps the headers away from the root, in a folder that has the rest of what Clang looks for too.
Dialect Toolkit::dialect() const {
  return {.cuda_root = include_folder.parent_path(), .standard_folders = standard_folders};
}

const Toolkit& toolkit(const fs::path& nvcc) {
  static std::mutex mutex;
  static std::map<fs::path, Toolkit> known;
  const std::lock_guard lock(mutex);
  if (const auto found = known.find(nvcc); found != known.end()) return found->second;
  const Toolkit inspected = inspect(nvcc);
  known.emplace(inspected.nvcc, inspected);
  return known.emplace(nvcc, inspected).first->second;
}

const std::vector<Gpu>& gpus() {
  static const std::vector<Gpu> found = has_gpu_stand_in() ? std::vector<Gpu>{{"a stand-in", "sm_90"}} : ask_driver();
  return found;
}

}  // namespace cushrink

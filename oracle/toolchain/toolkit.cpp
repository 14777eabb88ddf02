#include "oracle/toolchain/toolkit.h"

#include <cuda.h>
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

// The first folder that follows this flag in a variable of nvcc's plan.
fs::path folder_in(const std::string& plan, const std::string& variable, std::string_view flag) {
  for (const std::string& word : shell_split(word_after(plan, "#$ " + variable + "=", "\n"))) {
    if (word.starts_with(flag)) return fs::path(word.substr(flag.size())).lexically_normal();
  }
  return {};
}

// Only nvcc knows where its parts lie: a wrapper script hides it, and each way to install has its own layout.
void find_folders(Toolkit& found) {
  const std::string plan = run({.arguments = {found.nvcc, "--dryrun", "-E", "-x", "cu", "/dev/null"}}).err;
  const fs::path here = word_after(plan, "#$ _HERE_=", "\n");
  // Without the default host compiler it makes no plan.
  found.root = (here.empty() ? found.nvcc.parent_path() : here).parent_path();
  found.include_folder = here.empty() ? found.root / "include" : folder_in(plan, "INCLUDES", "-I");
  found.library_folder = folder_in(plan, "LIBRARIES", "-L");
  if (found.library_folder.filename() == "stubs") found.library_folder = found.library_folder.parent_path();
  // A distribution's nvcc leaves the headers to the host compiler, and PyPI's names a folder that is not there.
  if (found.include_folder.empty()) found.include_folder = "/usr/include";
  if (!fs::exists(found.library_folder))
    found.library_folder = found.root / (fs::exists(found.root / "lib64") ? "lib64" : "lib");
  // Clang wants the headers beside the rest of the toolkit.
  if (std::error_code ignored; fs::equivalent(found.include_folder, found.root / "include", ignored))
    found.include_folder = found.root / "include";
}

int number_of(std::string_view architecture) {
  return static_cast<int>(
      std::strtol(std::string(architecture.substr(architecture.find('_') + 1)).c_str(), nullptr, 10));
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
  find_folders(found);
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

}  // namespace

std::vector<Gpu> gpus_of(const fs::path& library) {
  void* driver = ::dlopen(library.c_str(), RTLD_NOW);
  int count = 0;
  int version = 0;
  if (driver == nullptr || !call(driver, "cuInit", 0U) || !call(driver, "cuDeviceGetCount", &count)) return {};
  call(driver, "cuDriverGetVersion", &version);
  std::vector<Gpu> found;
  for (int index = 0; index < count; ++index) {
    int device = 0;
    int major = 0;
    int minor = 0;
    int mode = 0;
    char name[256] = {};
    call(driver, "cuDeviceGet", &device, index);
    call(driver, "cuDeviceGetName", name, static_cast<int>(sizeof name), device);
    call(driver, "cuDeviceGetAttribute", &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    call(driver, "cuDeviceGetAttribute", &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    call(driver, "cuDeviceGetAttribute", &mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, device);
    found.push_back({name, fmt::format("sm_{}{}", major, minor), driver_version(version),
                     mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS});
  }
  return found;
}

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

std::string Toolkit::architecture_for(const Gpu& gpu) const {
  const std::string known = run({.arguments = {nvcc, "--list-gpu-code"}, .time_limit = Seconds(60)}).out;
  int best = 0;
  for (const std::string_view line : lines_of(known)) {
    if (number_of(line) <= number_of(gpu.architecture)) best = std::max(best, number_of(line));
  }
  if (best == 0) {
    throw EnvironmentError(
        fmt::format("nvcc {} cannot build for the {} ({}). Use an older toolkit, or --device emulator.", version,
                    gpu.name, gpu.architecture));
  }
  return fmt::format("sm_{}", best);
}

void Toolkit::require_supported() const {
  char* rest = nullptr;
  const long major = std::strtol(version.c_str(), &rest, 10);
  const long minor = *rest == '.' ? std::strtol(rest + 1, nullptr, 10) : 0;
  if (std::pair(major, minor) >= std::pair(12L, 2L)) return;
  throw EnvironmentError(fmt::format("{} is of CUDA {}, and cushrink needs 12.2 or newer. Name another with --nvcc.",
                                     nvcc.string(), version));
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
  static const std::vector<Gpu> found =
      has_gpu_stand_in() ? std::vector<Gpu>{{"a stand-in", "sm_90"}} : gpus_of("libcuda.so.1");
  return found;
}

}  // namespace cushrink

// Reports each program that NVRTC compiles. Frameworks find its functions with dlsym, so that is watched too.
#include <dlfcn.h>
#include <nvrtc.h>

#include <atomic>
#include <mutex>

#include "oracle/capture/library/connection.h"

namespace cushrink::capture {
namespace {

// The handle that the application last looked in. One that links NVRTC has none.
std::atomic<void*> opened_library = nullptr;

template <typename Function>
Function* find(const char* name) {
  void* const library = opened_library ? opened_library.load() : loaded_library("libnvrtc.");
  return reinterpret_cast<Function*>(real_dlsym()(library != nullptr ? library : RTLD_NEXT, name));
}

#define NVRTC(name) find<decltype(name)>(#name)

std::mutex mutex;

std::map<nvrtcProgram, NvrtcRun>& programs() {
  static auto* const created = new std::map<nvrtcProgram, NvrtcRun>;
  return *created;
}

template <typename GetSize, typename Get>
std::string fetch(nvrtcProgram program, GetSize* get_size, Get* get) {
  std::size_t size = 0;
  if (get_size == nullptr || get_size(program, &size) != NVRTC_SUCCESS || size == 0) return {};
  std::string bytes(size, '\0');
  get(program, bytes.data());
  return bytes;
}

nvrtcResult create(nvrtcProgram* program, const char* text, const char* name, int count, const char* const* headers,
                   const char* const* names) {
  const nvrtcResult result = NVRTC(nvrtcCreateProgram)(program, text, name, count, headers, names);
  if (result != NVRTC_SUCCESS) return result;
  NvrtcRun run{.name = name != nullptr ? name : "", .text = text};
  for (int i = 0; i < count; i++) run.headers[names[i]] = headers[i];
  const std::lock_guard lock(mutex);
  programs()[*program] = std::move(run);
  return result;
}

nvrtcResult compile(nvrtcProgram program, int count, const char* const* options) {
  const nvrtcResult result = NVRTC(nvrtcCompileProgram)(program, count, options);
  std::unique_lock lock(mutex);
  auto created = programs().extract(program);
  lock.unlock();
  if (result != NVRTC_SUCCESS || created.empty()) return result;
  NvrtcRun& run = created.mapped();
  run.folder = current_folder();
  run.options.assign(options, options + count);
  run.ptx = fetch(program, NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX));
  if (!run.ptx.empty()) run.ptx.pop_back();
  const std::string cubin = fetch(program, NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN));
  run.image = image_identity(cubin.data(), cubin.size());
  tell(std::move(run));
  return result;
}

[[gnu::noinline]] void* watched_function(void* library, const char* name) {
  const bool creates = std::strcmp(name, "nvrtcCreateProgram") == 0;
  if (!creates && std::strcmp(name, "nvrtcCompileProgram") != 0) return nullptr;
  if (library == RTLD_DEFAULT || library == RTLD_NEXT || real_dlsym()(library, name) == nullptr) return nullptr;
  opened_library = library;
  return creates ? reinterpret_cast<void*>(create) : reinterpret_cast<void*>(compile);
}

}  // namespace
}  // namespace cushrink::capture

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

// The real one goes by its caller's address for RTLD_NEXT, which the tail call leaves as it is.
void* dlsym(void* library, const char* name) noexcept {
  if (void* const ours = cushrink::capture::watched_function(library, name)) return ours;
  using Function = void*(void*, const char*) noexcept;
  return reinterpret_cast<Function*>(cushrink::capture::real_dlsym())(library, name);
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* text, const char* name, int count,
                               const char* const* headers, const char* const* names) {
  return cushrink::capture::create(program, text, name, count, headers, names);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  return cushrink::capture::compile(program, count, options);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

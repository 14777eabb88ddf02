#include "emulator/runtime/program.h"

#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <span>
#include <string>

namespace cushrink::program {
namespace {

// The loader lists the executable first.
dl_phdr_info executable() {
  dl_phdr_info first{};
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* result) {
        *static_cast<dl_phdr_info*>(result) = *object;
        return 1;
      },
      &first);
  return first;
}

std::string_view dynamic_names() {
  const char* text = nullptr;
  std::size_t size = 0;
  for (const ElfW(Dyn)* entry = _r_debug.r_map->l_ld; entry->d_tag != DT_NULL; ++entry) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader has put an address there.
    if (entry->d_tag == DT_STRTAB) text = reinterpret_cast<const char*>(entry->d_un.d_ptr);
    if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
  }
  return {text, size};
}

constexpr std::string_view runtime_stem = "libcudart.so.";

// The path of the real runtime. Null if it is not loaded.
const char* runtime_library() {
  for (const link_map* object = _r_debug.r_map; object; object = object->l_next) {
    const std::string_view path = object->l_name;
    if (path.substr(path.rfind('/') + 1).starts_with(runtime_stem)) return object->l_name;
  }
  return nullptr;
}

}  // namespace

bool is_users_code(const void* caller) {
  static const dl_phdr_info program = executable();
  const auto offset = reinterpret_cast<ElfW(Addr)>(caller) - program.dlpi_addr;
  const auto holds_it = [&](const auto& part) {
    return part.p_type == PT_LOAD && offset - part.p_vaddr < part.p_memsz;
  };
  if (std::ranges::none_of(std::span(program.dlpi_phdr, program.dlpi_phnum), holds_it)) return false;
  static const bool has_cuda = runtime_library() != nullptr;
  return has_cuda;
}

bool imports_any(std::initializer_list<std::string_view> parts) {
  const std::string_view names = dynamic_names();
  return std::ranges::any_of(parts, [&](std::string_view part) { return names.find(part) != std::string_view::npos; });
}

int runtime_version() {
  static const int version = [] {
    if (!runtime_library()) return 13000;
    std::error_code ignored;
    std::string name = std::filesystem::canonical(runtime_library(), ignored).filename();
    if (!name.starts_with(runtime_stem)) name = std::filesystem::path(runtime_library()).filename();
    char* rest = nullptr;
    const long major = std::strtol(&name[runtime_stem.size()], &rest, 10);
    return static_cast<int>(1000 * major + (*rest == '.' ? 10 * std::strtol(rest + 1, nullptr, 10) : 0));
  }();
  return version;
}

}  // namespace cushrink::program

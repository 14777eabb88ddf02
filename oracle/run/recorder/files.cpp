// Gives the program the user's files to read, and keeps it from changing them.
//
// It runs in ROOT/the/working/folder, where ROOT is an empty scratch folder that stands for `/`. A file is brought
// there when the program first names it by a relative path, or writes to it by an absolute one.

#include <cstdarg>
#include <cstring>
#include <filesystem>
#include <utility>

#include "emulator/runtime/protocol.h"
#include "oracle/run/recorder/next.h"

namespace cushrink::recorder {
namespace {

namespace fs = std::filesystem;

enum class Use { read, write, list };

constexpr std::uintmax_t largest_copy = 8 << 20;  // A larger file is linked, until it is written to.

bool lies_in(const std::string& path, const std::string& folder) {
  return !folder.empty() && path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

bool is_the_systems(const std::string& path) {
  return lies_in(path, protocol::text_setting("TMPDIR")) ||
         std::ranges::any_of(std::initializer_list<const char*>{"/dev", "/proc", "/sys", "/run", "/var/run"},
                             [&](const char* folder) { return lies_in(path, folder); });
}

void bring(const fs::path& original, const fs::path& copy, Use use) {
  std::error_code ignored;
  if (fs::is_directory(original.parent_path(), ignored)) fs::create_directories(copy.parent_path(), ignored);
  if (use == Use::write && fs::is_symlink(copy, ignored)) fs::remove(copy, ignored);
  if (fs::is_directory(original, ignored)) {
    fs::create_directory(copy, ignored);
    if (use != Use::list) return;
    for (const auto& entry : fs::directory_iterator(original, ignored))
      bring(entry.path(), copy / entry.path().filename(), Use::read);
  } else if (fs::is_regular_file(original, ignored) && !fs::exists(copy, ignored)) {
    if (use == Use::write || fs::file_size(original, ignored) <= largest_copy) {
      fs::copy_file(original, copy, ignored);
    } else {
      fs::create_symlink(original, copy, ignored);
    }
  }
}

std::string redirect(const std::string& path, Use use, const std::string& root) {
  std::error_code ignored;
  const std::string full = fs::absolute(path, ignored).lexically_normal();
  if (lies_in(full, root)) {
    fs::path original = full.substr(root.size());
    if (!fs::exists(original, ignored) && path[0] != '/') {
      // A project's data may lie beside its sources and not where the user stood.
      const std::string project = protocol::text_setting(protocol::project_variable);
      if (!project.empty() && fs::exists(fs::path(project) / path, ignored)) original = fs::path(project) / path;
    }
    bring(original, full, use);
    return fs::exists(full, ignored) ? full : path;
  }
  if (is_the_systems(full) || fs::is_other(full, ignored)) return path;
  if (use == Use::write) bring(full, root + full, use);
  const bool replaced = fs::exists(root + full, ignored) && !fs::is_directory(full, ignored);
  return use == Use::write || replaced ? root + full : path;
}

// The path that a call should use. It must outlive the call.
class Redirected {
 public:
  Redirected(const char* path, Use use) : path_(path) {
    static const char* const root = std::getenv(protocol::root_variable);
    thread_local bool busy = false;
    if (!root || !path || !*path || std::exchange(busy, true)) return;
    const int error = errno;
    text_ = redirect(path, use, root);
    path_ = text_.c_str();
    errno = error;
    busy = false;
  }
  Redirected(const Redirected&) = delete;

  operator const char*() const { return path_; }

 private:
  std::string text_;
  const char* path_;
};

Use use_of(const char* mode) { return std::strpbrk(mode, "wa+") ? Use::write : Use::read; }
Use use_of(int flags) { return (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != 0 ? Use::write : Use::read; }

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

// The C library's declarations vary, so each function has a name of its own here and only the linker sees the real one.
#define STAND_IN(Result, name, parameters, ...)               \
  Result stand_in_##name parameters __asm__(#name);           \
  Result stand_in_##name parameters {                         \
    static auto* const real = next<Result parameters>(#name); \
    return real(__VA_ARGS__);                                 \
  }

#define STAND_IN_OPEN(name)                                                          \
  int stand_in_##name(const char* path, int flags, ...) __asm__(#name);              \
  int stand_in_##name(const char* path, int flags, ...) {                            \
    static auto* const real = next<int(const char*, int, ...)>(#name);               \
    va_list rest;                                                                    \
    va_start(rest, flags);                                                           \
    const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE; \
    const mode_t mode = creates ? va_arg(rest, mode_t) : 0;                          \
    va_end(rest);                                                                    \
    return real(Redirected(path, use_of(flags)), flags, mode);                       \
  }

// clang-format off
STAND_IN_OPEN(open)
STAND_IN_OPEN(open64)
STAND_IN(void*, fopen, (const char* path, const char* mode), Redirected(path, use_of(mode)), mode)
STAND_IN(void*, fopen64, (const char* path, const char* mode), Redirected(path, use_of(mode)), mode)
STAND_IN(void*, freopen, (const char* path, const char* mode, void* file), Redirected(path, use_of(mode)), mode, file)
STAND_IN(int, creat, (const char* path, mode_t mode), Redirected(path, Use::write), mode)
STAND_IN(int, stat, (const char* path, void* status), Redirected(path, Use::read), status)
STAND_IN(int, stat64, (const char* path, void* status), Redirected(path, Use::read), status)
STAND_IN(int, access, (const char* path, int mode), Redirected(path, Use::read), mode)
STAND_IN(void*, opendir, (const char* path), Redirected(path, Use::list))
STAND_IN(int, chdir, (const char* path), Redirected(path, Use::write))
STAND_IN(int, chmod, (const char* path, mode_t mode), Redirected(path, Use::write), mode)
STAND_IN(int, mkdir, (const char* path, mode_t mode), Redirected(path, Use::write), mode)
STAND_IN(int, remove, (const char* path), Redirected(path, Use::write))
STAND_IN(int, unlink, (const char* path), Redirected(path, Use::write))
STAND_IN(int, rename, (const char* from, const char* to), Redirected(from, Use::write), Redirected(to, Use::write))
// clang-format on

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cushrink::recorder

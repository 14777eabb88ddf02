// Gives the program the user's files to read, and keeps it from changing them.
//
// It runs in ROOT/the/working/folder, where ROOT is an empty scratch folder that stands for `/`. A file is brought
// there when the program first names it by a relative path, or writes to it by an absolute one.

#include <sys/syscall.h>

#include <cstdarg>
#include <cstring>
#include <filesystem>
#include <utility>

#include "emulator/runtime/program.h"
#include "emulator/runtime/protocol.h"
#include "oracle/run/recorder/next.h"
#include "oracle/run/recorder/seeds.h"

namespace cushrink::recorder {
namespace {

namespace fs = std::filesystem;

enum class Use { read, write, list, remove };

constexpr std::uintmax_t largest_copy = 8 << 20;  // A larger file is linked, until it is written to.

bool lies_in(const std::string& path, const std::string& folder) {
  return !folder.empty() && path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

bool is_the_systems(const std::string& path) {
  return lies_in(path, protocol::text_setting("TMPDIR")) ||
         std::ranges::any_of(std::initializer_list<const char*>{"/dev", "/proc", "/sys", "/run", "/var/run"},
                             [&](const char* folder) { return lies_in(path, folder); });
}

// A file that the program has removed must not be brought again. This marks it, for all processes of the run.
fs::path mark_of_removal(const fs::path& copy) {
  return fs::path(protocol::text_setting(protocol::root_variable)) /
         (".removed-" + std::to_string(fs::hash_value(copy)));
}

void bring(const fs::path& original, const fs::path& copy, Use use) {
  std::error_code ignored;
  if (fs::is_directory(original.parent_path(), ignored)) fs::create_directories(copy.parent_path(), ignored);
  if (!fs::exists(original, ignored) || fs::exists(mark_of_removal(copy), ignored)) return;
  if (use == Use::remove) close(open(mark_of_removal(copy).c_str(), O_CREAT | O_WRONLY, 0600));
  if (use == Use::write && fs::read_symlink(copy, ignored) == original) fs::remove(copy, ignored);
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

std::string system_path(const std::string& path) {
  const std::string pinned = "/proc/" + std::to_string(pinned_process_id);
  return lies_in(path, pinned) ? "/proc/self" + path.substr(pinned.size()) : path;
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
  if (is_the_systems(full) || fs::is_other(full, ignored)) return system_path(path);
  const bool changes = use == Use::write || use == Use::remove;
  if (changes) bring(full, root + full, use);
  const bool replaced = fs::exists(root + full, ignored) && !fs::is_directory(full, ignored);
  return changes || replaced ? root + full : path;
}

// The same for a path that starts at an open folder.
std::string redirect_at(int folder, const std::string& path, Use use, const std::string& root) {
  if (folder == AT_FDCWD || path[0] == '/') return redirect(path, use, root);
  std::error_code error;
  const fs::path start = fs::read_symlink("/proc/self/fd/" + std::to_string(folder), error);
  if (error || !start.is_absolute()) return path;
  const std::string target = redirect(start / path, use, root);
  return fs::path(target).lexically_normal() == (start / path).lexically_normal() ? path : target;
}

// The path that a call should use. It must outlive the call.
class Redirected {
 public:
  Redirected(const char* path, Use use, int folder = AT_FDCWD) : path_(path) {
    static const char* const root = std::getenv(protocol::root_variable);
    thread_local bool busy = false;
    if (!root || !path || !*path || std::exchange(busy, true)) return;
    const int error = errno;
    const bool is_random = !std::strcmp(path, "/dev/urandom") || !std::strcmp(path, "/dev/random");
    if (is_random && program::is_users_code(path)) note_source("/dev/urandom", false);
    text_ = redirect_at(folder, path, use, root);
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

Use use_of(int flags) {
  if ((flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != 0) return Use::write;
  return (flags & O_DIRECTORY) != 0 ? Use::list : Use::read;
}

// Before glibc 2.33 the library had only __xstat and its kin, and since then dlsym finds only stat and its kin.
int status_at(int folder, const char* path, void* status, int flags) {
  return static_cast<int>(
      syscall(SYS_newfstatat, folder, static_cast<const char*>(Redirected(path, Use::read, folder)), status, flags));
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

// The C library's declarations vary, so each function has a name of its own here and only the linker sees the real one.
#define STAND_IN(Result, name, parameters, ...)               \
  Result stand_in_##name parameters __asm__(#name);           \
  Result stand_in_##name parameters {                         \
    static auto* const real = next<Result parameters>(#name); \
    return real(__VA_ARGS__);                                 \
  }

#define STAND_IN_OPEN(name, parameters, ...)                                         \
  int stand_in_##name parameters __asm__(#name);                                     \
  int stand_in_##name parameters {                                                   \
    static auto* const real = next<int parameters>(#name);                           \
    va_list rest;                                                                    \
    va_start(rest, flags);                                                           \
    const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE; \
    const mode_t mode = creates ? va_arg(rest, mode_t) : 0;                          \
    va_end(rest);                                                                    \
    return real(__VA_ARGS__, flags, mode);                                           \
  }

#define STAND_IN_STATUS(name, parameters, ...)   \
  int stand_in_##name parameters __asm__(#name); \
  int stand_in_##name parameters { return status_at(__VA_ARGS__); }

// A function and its form for large files.
#define BOTH(define, name, ...) define(name, __VA_ARGS__) define(name##64, __VA_ARGS__)
#define STAND_IN_INT(name, ...) STAND_IN(int, name, __VA_ARGS__)
#define STAND_IN_POINTER(name, ...) STAND_IN(void*, name, __VA_ARGS__)

using Path = const char*;

// clang-format off
BOTH(STAND_IN_OPEN, open, (Path path, int flags, ...), Redirected(path, use_of(flags)))
BOTH(STAND_IN_OPEN, openat, (int at, Path path, int flags, ...), at, Redirected(path, use_of(flags), at))
STAND_IN_INT(__open_2, (Path path, int flags), Redirected(path, use_of(flags)), flags)
STAND_IN_INT(__open64_2, (Path path, int flags), Redirected(path, use_of(flags)), flags)
STAND_IN_INT(__openat_2, (int at, Path path, int flags), at, Redirected(path, use_of(flags), at), flags)
STAND_IN_INT(__openat64_2, (int at, Path path, int flags), at, Redirected(path, use_of(flags), at), flags)
BOTH(STAND_IN_POINTER, fopen, (Path path, const char* mode), Redirected(path, use_of(mode)), mode)
BOTH(STAND_IN_POINTER, freopen, (Path path, const char* mode, void* file), Redirected(path, use_of(mode)), mode, file)
BOTH(STAND_IN_INT, creat, (Path path, mode_t mode), Redirected(path, Use::write), mode)
BOTH(STAND_IN_INT, truncate, (Path path, off_t size), Redirected(path, Use::write), size)

BOTH(STAND_IN_STATUS, stat, (Path path, void* status), AT_FDCWD, path, status, 0)
BOTH(STAND_IN_STATUS, lstat, (Path path, void* status), AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW)
BOTH(STAND_IN_STATUS, fstatat, (int at, Path path, void* status, int flags), at, path, status, flags)
BOTH(STAND_IN_STATUS, __xstat, (int, Path path, void* status), AT_FDCWD, path, status, 0)
BOTH(STAND_IN_STATUS, __lxstat, (int, Path path, void* status), AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW)
BOTH(STAND_IN_STATUS, __fxstatat, (int, int at, Path path, void* status, int flags), at, path, status, flags)
STAND_IN_INT(statx, (int at, Path path, int flags, unsigned mask, void* status),
             at, Redirected(path, Use::read, at), flags, mask, status)
STAND_IN_INT(access, (Path path, int mode), Redirected(path, Use::read), mode)
STAND_IN_INT(eaccess, (Path path, int mode), Redirected(path, Use::read), mode)
STAND_IN_INT(euidaccess, (Path path, int mode), Redirected(path, Use::read), mode)
STAND_IN_INT(faccessat, (int at, Path path, int mode, int flags), at, Redirected(path, Use::read, at), mode, flags)
STAND_IN_POINTER(realpath, (Path path, char* result), Redirected(path, Use::read), result)
STAND_IN_POINTER(__realpath_chk, (Path path, char* result, size_t size), Redirected(path, Use::read), result, size)

STAND_IN_POINTER(opendir, (Path path), Redirected(path, Use::list))
BOTH(STAND_IN_INT, scandir, (Path path, void* names, void* filter, void* order),
     Redirected(path, Use::list), names, filter, order)
STAND_IN_INT(chdir, (Path path), Redirected(path, Use::write))
STAND_IN_INT(chmod, (Path path, mode_t mode), Redirected(path, Use::write), mode)
STAND_IN_INT(fchmodat, (int at, Path path, mode_t mode, int flags), at, Redirected(path, Use::write, at), mode, flags)
STAND_IN_INT(mkdir, (Path path, mode_t mode), Redirected(path, Use::write), mode)
STAND_IN_INT(mkdirat, (int at, Path path, mode_t mode), at, Redirected(path, Use::write, at), mode)
STAND_IN_INT(utimes, (Path path, const void* times), Redirected(path, Use::write), times)
STAND_IN_INT(utimensat, (int at, Path path, const void* times, int flags),
             at, Redirected(path, Use::write, at), times, flags)
STAND_IN_INT(symlink, (Path target, Path path), target, Redirected(path, Use::write))
STAND_IN_INT(symlinkat, (Path target, int at, Path path), target, at, Redirected(path, Use::write, at))

STAND_IN_INT(remove, (Path path), Redirected(path, Use::remove))
STAND_IN_INT(unlink, (Path path), Redirected(path, Use::remove))
STAND_IN_INT(unlinkat, (int at, Path path, int flags), at, Redirected(path, Use::remove, at), flags)
STAND_IN_INT(rmdir, (Path path), Redirected(path, Use::remove))
STAND_IN_INT(rename, (Path from, Path to), Redirected(from, Use::remove), Redirected(to, Use::write))
STAND_IN_INT(renameat, (int from_at, Path from, int at, Path to),
             from_at, Redirected(from, Use::remove, from_at), at, Redirected(to, Use::write, at))
STAND_IN_INT(renameat2, (int from_at, Path from, int at, Path to, unsigned flags),
             from_at, Redirected(from, Use::remove, from_at), at, Redirected(to, Use::write, at), flags)
// clang-format on

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cushrink::recorder

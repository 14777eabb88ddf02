#include "support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>

#include "support/descriptor.h"
#include "support/janitor.h"
#include "support/system_error.h"

namespace cushrink {
namespace {

unsigned long unique_number() {
  static std::atomic<unsigned long> next;
  return next++;
}

Descriptor create(const fs::path& path, mode_t mode = 0666) {
  return Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode));
}

bool write_all(const Descriptor& file, std::string_view bytes) {
  while (file && !bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(file.get(), bytes.data(), bytes.size()));
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return static_cast<bool>(file);
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t most_bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  char buffer[1 << 16];
  while (file) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::read(file.get(), buffer, std::min(sizeof buffer, most_bytes - bytes.size())));
    if (count == 0) return bytes;
    if (count < 0) break;
    bytes.append(buffer, count);
  }
  const int error = errno;
  throw_system_error("cannot read " + path.string(), error);
}

void write_file(const fs::path& path, std::string_view bytes) {
  const Descriptor file = create(path);
  if (write_all(file, bytes)) return;
  const int error = errno;
  throw_system_error("cannot write " + path.string(), error);
}

void replace_file(const fs::path& path, std::string_view bytes, const fs::path& model) {
  const fs::path draft = path.parent_path() / fmt::format(".draft-{}-{}", ::getpid(), unique_number());
  const RemovedIfKilled promise(draft);
  struct stat old{};
  const bool has_mode = ::stat((model.empty() ? path : model).c_str(), &old) == 0;
  const Descriptor file = create(draft, has_mode ? 0600 : 0666);
  if (file && has_mode) ::fchmod(file.get(), old.st_mode & 0777);
  if (write_all(file, bytes) && ::fdatasync(file.get()) == 0 && ::rename(draft.c_str(), path.c_str()) == 0) return;
  const int error = errno;
  ::unlink(draft.c_str());
  throw_system_error("cannot write " + path.string(), error);
}

bool is_draft(const fs::path& path) {
  return ::fnmatch(".draft-+([0-9])-+([0-9])", path.filename().c_str(), FNM_EXTMATCH) == 0;
}

ScratchFolder::ScratchFolder() : path_(janitor().scratch_root / std::to_string(unique_number())) {
  std::error_code error;
  fs::create_directory(path_, error);
  if (error) throw_system_error("cannot make the scratch folder " + path_.string(), error.value());
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;  // What is left goes with the scratch root.
  fs::remove_all(path_, ignored);
}

}  // namespace cushrink

#include "reducer/job/folder.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "support/process.h"
#include "support/system_error.h"

namespace cushrink {
namespace {

constexpr const char* lock_name = ".lock";

// A lock of the open file, unlike flock's, can be tested without taking it, and works over NFS.
struct flock whole_file() { return {.l_type = F_WRLCK, .l_whence = SEEK_SET}; }

bool is_reproducer(const fs::path& file) {
  return file.filename() == "repro.cu" || file.filename() == "repro.ptx" || file.filename() == "repro.cup";
}

bool is_ours(const fs::path& file) {
  static const std::set<fs::path> names{"report.json",
                                        "report.md",
                                        "report.html",
                                        "fix.patch",
                                        JobFolder::history_name,
                                        JobFolder::checkpoint_name,
                                        JobFolder::older_checkpoint_name};
  return is_reproducer(file) || names.contains(file.filename());
}

// A report that says "nothing to reduce" is not worth protecting.
bool is_result(const fs::path& file) {
  if (file.filename() != "report.json") return is_reproducer(file);
  const auto report = nlohmann::json::parse(read_file(file), nullptr, false);
  return !report.is_object() || report.value("/divergence/kind"_json_pointer, "") != "none" ||
         !report.value("/cause/finding"_json_pointer, nlohmann::json()).is_null();
}

}  // namespace

JobFolder::JobFolder(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  fs::create_directories(path_, error);
  if (!error) {
    lock_ = Descriptor(::open((path_ / lock_name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!lock_) error.assign(errno, std::generic_category());
  }
  if (error == std::errc::no_space_on_device) throw_system_error("cannot write in " + path_.string(), ENOSPC);
  if (error)
    throw UsageError(
        fmt::format("cannot write in {}: {}. Name another folder with -o.", path_.string(), error.message()));

  struct flock lock = whole_file();
  if (::fcntl(lock_.get(), F_OFD_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES)) {
    throw UsageError(fmt::format("another job is running in {}. Watch it with `{}`, or name another folder with -o.",
                                 path_.string(), shell_join({"cushrink", "status", path_})));
  }
  for (const fs::path& file : fs::directory_iterator(path_)) {
    if (file.filename().string().starts_with(".draft-")) fs::remove(file);  // Of a job that was killed as it wrote.
  }
}

bool JobFolder::is_in_use(const fs::path& path) {
  const Descriptor file(::open((path / lock_name).c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock = whole_file();
  return file && ::fcntl(file.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

void JobFolder::start_afresh(bool force, const std::vector<fs::path>& inputs) const {
  std::vector<fs::path> files;
  std::copy_if(fs::directory_iterator(path_), {}, std::back_inserter(files), is_ours);
  for (const fs::path& file : files) {
    std::error_code ignored;
    if (std::ranges::any_of(inputs, [&](const fs::path& input) { return fs::equivalent(input, file, ignored); })) {
      throw UsageError(
          fmt::format("the results would replace the input {}. Name another folder with -o.", file.string()));
    }
  }
  if (!force && std::ranges::any_of(files, is_result)) {
    const std::string resume = fmt::format("Continue it with `{}`, replace", shell_join({"cushrink", "resume", path_}));
    throw UsageError(
        fmt::format("{} holds the result of an earlier job. {} it with --force, or name another folder with -o.",
                    path_.string(), fs::exists(path_ / checkpoint_name) ? resume : "Replace"));
  }
  for (const fs::path& file : files) fs::remove(file);
}

}  // namespace cushrink

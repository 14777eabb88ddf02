#include "reducer/job/folder.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/process.h"
#include "support/stop.h"
#include "support/system_error.h"

namespace cushrink {
namespace {

constexpr const char* lock_name = ".lock";

// A lock of the open file, unlike flock's, can be tested without taking it, and works over NFS.
struct flock whole_file() { return {.l_type = F_WRLCK, .l_whence = SEEK_SET}; }

constexpr const char* earlier_name = ".cushrink-earlier";

// Every name that a job writes.
constexpr const char* result_names[] = {"repro.cu",
                                        "repro.ptx",
                                        "repro.cup",
                                        "repro.data",
                                        "fixed.cu",
                                        "fix.patch",
                                        "report.json",
                                        "report.md",
                                        "report.html",
                                        JobFolder::history_name,
                                        JobFolder::checkpoint_name,
                                        JobFolder::older_checkpoint_name};

bool is_reproducer(const fs::path& file) { return file.stem() == "repro"; }

// Whether the file shows by itself that a job has worked in its folder.
bool bears_our_mark(const fs::path& file) {
  if (!fs::is_regular_file(file)) return false;
  if (file.stem() == JobFolder::checkpoint_name) return read_file(file).starts_with("cushrink check");
  if (file.filename() != "report.json") return false;
  const auto report = nlohmann::json::parse(read_file(file), nullptr, false);
  return report.contains("divergence") && report.contains("cause");
}

// A report that says "nothing to reduce" is not worth protecting.
bool is_result(const fs::path& file) {
  if (file.filename() != "report.json") return is_reproducer(file);
  const auto report = nlohmann::json::parse(read_file(file), nullptr, false);
  return !report.is_object() || report.value("/divergence/kind"_json_pointer, "") != "none" ||
         !report.value("/cause/finding"_json_pointer, nlohmann::json()).is_null();
}

}  // namespace

LockedFolder::LockedFolder(fs::path path) : path_(std::move(path)) {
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
    if (is_draft(file)) fs::remove(file);
  }
}

bool LockedFolder::is_in_use(const fs::path& path) {
  const Descriptor file(::open((path / lock_name).c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock = whole_file();
  return file && ::fcntl(file.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

std::vector<fs::path> JobFolder::results_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const char* name : result_names)
    if (fs::exists(fs::symlink_status(folder / name))) files.push_back(folder / name);
  return files;
}

void JobFolder::discard(const fs::path& folder) {
  if (!fs::is_directory(folder)) return;
  Ledger ledger(folder);
  for (const fs::path& file : results_in(folder)) {
    if (ledger.was_found() && ledger.author_of(file.filename()) != Ledger::Author::us) continue;
    fs::remove(file);
    ledger.enter(file.filename());
  }
  ledger.save();
  std::error_code not_empty;
  fs::remove(folder / lock_name, not_empty);
  fs::remove(folder, not_empty);
}

JobFolder::JobFolder(fs::path folder) : LockedFolder(std::move(folder)), ledger_(path()) {
  const std::vector<fs::path> files = results_in(path());
  if (!ledger_.was_found() && std::ranges::any_of(files, bears_our_mark)) {
    for (const fs::path& file : files) ledger_.reserve(file.filename());
  }
  for (const fs::path& file : files) {
    const Ledger::Author author = ledger_.author_of(file.filename());
    std::error_code ignored;
    if (author == Ledger::Author::user) refuse_to_replace(file);
    if (author == Ledger::Author::us_then_user) edited_[file.filename()] = fs::last_write_time(file, ignored);
  }
  for (const char* name : result_names)
    if (!edited_.contains(name)) ledger_.reserve(name);
  ledger_.save();
}

JobFolder::~JobFolder() {
  try {
    settle_earlier_results(stop_reason() != StopReason::none);
    for (const char* name : result_names) {
      std::error_code ignored;
      if (!edited_.contains(name) || edited_[name] != fs::last_write_time(path() / name, ignored)) ledger_.enter(name);
    }
    ledger_.save();
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it is then as after a kill.
  }
}

void JobFolder::settle_earlier_results(bool may_go_on) const {
  const fs::path earlier = path() / earlier_name;
  if (!fs::is_directory(earlier)) return;
  const std::vector<fs::path> files = results_in(path());
  const auto is_checkpoint = [](const fs::path& file) { return file.stem() == checkpoint_name; };
  if (std::ranges::all_of(files, is_checkpoint)) {
    if (may_go_on && !files.empty()) return;
    for (const fs::path& file : files) fs::remove(file);
    for (const fs::path& file : results_in(earlier)) fs::rename(file, path() / file.filename());
  }
  fs::remove_all(earlier);
}

void JobFolder::start_afresh(bool force, const std::vector<fs::path>& inputs) const {
  settle_earlier_results(false);
  const std::vector<fs::path> files = results_in(path());
  for (const fs::path& file : files) {
    std::error_code ignored;
    if (std::ranges::any_of(inputs, [&](const fs::path& input) { return fs::equivalent(input, file, ignored); })) {
      throw UsageError(
          fmt::format("the results would replace the input {}. Name another folder with -o.", file.string()));
    }
  }
  if (!force && (!edited_.empty() || std::ranges::any_of(files, is_result))) {
    const std::string resume =
        fmt::format("Continue it with `{}`, replace", shell_join({"cushrink", "resume", path()}));
    throw UsageError(
        fmt::format("{} holds the result of an earlier job. {} it with --force, or name another folder with -o.",
                    path().string(), fs::exists(path() / checkpoint_name) ? resume : "Replace"));
  }
  if (!files.empty()) fs::create_directory(path() / earlier_name);
  for (const fs::path& file : files) fs::rename(file, path() / earlier_name / file.filename());
}

}  // namespace cushrink

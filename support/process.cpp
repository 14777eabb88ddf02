#include "support/process.h"

#include <sys/wait.h>

#include <cstdlib>
#include <sstream>

#include "support/child.h"
#include "support/timeline.h"

namespace cushrink {
namespace {

using End = ProcessResult::End;

// Collects output until the leader ends, or says which limit it passed.
std::optional<End> watch(Child& child, const Command& command, ProcessResult& result) {
  constexpr std::size_t largest_piece = 1 << 20;  // More than a pipe holds.
  const std::size_t room = command.take_output ? largest_piece : command.output_limit;
  const auto start = Child::Clock::now();
  for (std::size_t taken = 0;;) {
    child.wait({{child.out().get(), POLLIN, 0}, {child.err().get(), POLLIN, 0}});
    const bool ended = child.has_ended();
    read_available(child.out(), result.out, room);
    read_available(child.err(), result.err, room);
    result.time = Child::Clock::now() - start;
    if (command.take_output) {
      taken += result.out.size() + result.err.size();
      command.take_output(result.out, result.err);
      result.out.clear();
      result.err.clear();
    }
    if (taken + result.out.size() + result.err.size() > command.output_limit) return End::output_limit;
    if (ended) return {};
    if (command.time_limit && result.time > *command.time_limit) return End::time_limit;
    if (command.is_overdue && command.is_overdue(result.time)) return End::time_limit;
    if (child.exceeds_memory_limit()) return End::memory_limit;
  }
}

}  // namespace

ProcessResult run(const Command& command) {
  const Span span(command.arguments);
  Child child(command);
  ProcessResult result;
  const std::optional<End> limit = watch(child, command, result);
  const int status = child.finish();
  result.end = limit.value_or(WIFSIGNALED(status) ? End::signalled : End::exited);
  result.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  for (std::string* text : {&result.out, &result.err}) text->resize(std::min(text->size(), command.output_limit));
  return result;
}

std::optional<fs::path> find_program(std::string_view name) {
  const auto runnable = [](const fs::path& path) -> std::optional<fs::path> {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored) || ::access(path.c_str(), X_OK) != 0) return {};
    return fs::absolute(path);
  };
  if (name.find('/') != std::string_view::npos) return runnable(name);
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path != nullptr ? search_path : "/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (auto found = runnable(fs::path(folder) / name)) return found;
  }
  return {};
}

}  // namespace cushrink

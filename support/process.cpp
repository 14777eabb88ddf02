#include "support/process.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <cstdlib>
#include <sstream>

#include "support/child.h"
#include "support/system_error.h"
#include "support/timeline.h"

namespace cushrink {
namespace {

using End = ProcessResult::End;

Descriptor open_input(const Command& command) {
  if (!command.input) return {};
  Descriptor input(::open(command.input->c_str(), O_RDONLY | O_CLOEXEC));
  if (!input) throw_system_error("cannot read " + command.input->string());
  return input;
}

// Collects output until the leader ends, or says which limit it passed.
std::optional<End> watch(Child& child, const Command& command, Descriptor& out, Descriptor& err,
                         ProcessResult& result) {
  const auto start = Child::Clock::now();
  for (;;) {
    child.wait({{out.get(), POLLIN, 0}, {err.get(), POLLIN, 0}});
    const bool ended = child.has_ended();
    read_available(out, result.out, command.output_limit);
    read_available(err, result.err, command.output_limit);
    result.time = Child::Clock::now() - start;
    if (result.out.size() + result.err.size() > command.output_limit) return End::output_limit;
    if (ended) return {};
    if (command.time_limit && result.time > *command.time_limit) return End::time_limit;
    if (child.exceeds_memory_limit()) return End::memory_limit;
  }
}

}  // namespace

ProcessResult run(const Command& command) {
  const Span span(command.arguments);
  const Descriptor input = open_input(command);
  Connection out = Connection::pipe();
  Connection err = Connection::pipe();
  Child child(command, {input.get(), out.theirs.get(), err.theirs.get()});
  out.theirs = {};
  err.theirs = {};

  ProcessResult result;
  const std::optional<End> limit = watch(child, command, out.ours, err.ours, result);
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

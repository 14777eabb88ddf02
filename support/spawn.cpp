#include "support/spawn.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#define BOOST_PROCESS_USE_STD_FS
#define BOOST_POSIX_HAS_VFORK 1  // Boost fails to detect it in glibc.
#if __has_include(<boost/process/v1/child.hpp>)
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/error.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/posix.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
namespace process = boost::process;
#endif

#include "support/confinement.h"
#include "support/janitor.h"
#include "support/system_error.h"

namespace cushrink {
namespace {

constexpr long close_range_call = 436;
constexpr int most_descriptors = 4;

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!added.contains(std::string(text.substr(0, text.find('='))))) entries.emplace_back(text);
  }
  for (const auto& [name, value] : added) entries.push_back(name + "=" + value);
  return entries;
}

std::vector<char*> null_terminated(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](const auto& word) { return const_cast<char*>(word.c_str()); });
  return pointers;
}

bool arrange_descriptors(const std::vector<int>& wanted) {
  const int count = static_cast<int>(wanted.size());
  // Copied out of the way first: a source may have the number of another's target.
  std::array<int, most_descriptors> copies{};
  for (int i = 0; i < count; ++i) {
    copies[i] = ::fcntl(wanted[i] >= 0 ? wanted[i] : ::open("/dev/null", O_RDWR), F_DUPFD, count);
  }
  for (int i = 0; i < count; ++i) {
    if (::dup2(copies[i], i) < 0) return false;
  }
  if (::syscall(close_range_call, count, ~0U, 0) != 0) {
    for (int number = count; number < 1024; ++number) ::close(number);
  }
  return true;
}

// Runs between vfork and exec, in our memory: it may make system calls and nothing else.
bool prepare_child(const Spawn& request) {
  ::setsid();
  if (request.janitor >= 0) tell_janitor(request.janitor, GroupChange::started, ::getpid());
  const rlimit none{0, 0};
  ::setrlimit(RLIMIT_CORE, &none);
  ::signal(SIGPIPE, SIG_DFL);
  return (request.folder.empty() || ::chdir(request.folder.c_str()) == 0) &&
         (request.write_rules < 0 || obey_write_rules(request.write_rules)) && arrange_descriptors(request.descriptors);
}

struct Setup : process::extend::handler {
  template <typename Executor>
  void on_setup(Executor& executor) const {
    executor.exe = request->program.c_str();
    executor.cmd_line = arguments;
    executor.env = environment;
  }

  template <typename Executor>
  void on_exec_setup(Executor& executor) const {
    if (!prepare_child(*request)) on_exec_error(executor, {errno, std::generic_category()});
  }

  template <typename Executor>
  void on_exec_error(Executor& /*executor*/, const std::error_code& error) const {
    *failure = error.value();
    ::_exit(127);
  }

  const Spawn* request;
  char** arguments;
  char** environment;
  volatile int* failure;
};

}  // namespace

pid_t spawn(const Spawn& request) {
  const std::vector<std::string> entries = environment_with(request.environment);
  std::vector<char*> environment = null_terminated(entries);
  std::vector<char*> arguments = null_terminated(request.arguments);
  for (int attempt = 0;; ++attempt) {
    volatile int failure = 0;
    // vfork, because fork would copy the page tables of a large process for every candidate.
    process::child child(Setup{{}, &request, arguments.data(), environment.data(), &failure}, process::posix::use_vfork,
                         process::ignore_error);
    child.detach();
    const pid_t id = child.id();
    if (id < 0) throw_system_error("cannot start " + request.program.string());
    if (failure == 0) return id;
    if (request.janitor >= 0) tell_janitor(request.janitor, GroupChange::ended, id);
    ::waitpid(id, nullptr, 0);
    // Until it execs, another thread's child holds every file that we had open, a script just written included.
    if (failure != ETXTBSY || attempt == 100) throw_system_error("cannot start " + request.program.string(), failure);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace cushrink

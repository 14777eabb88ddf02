#include "support/spawn.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <array>
#include <csignal>
#include <thread>

#define BOOST_PROCESS_USE_STD_FS
#define BOOST_POSIX_HAS_VFORK 1  // Boost fails to detect it in glibc.
#if __has_include(<boost/process/v1/child.hpp>)
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/env.hpp>
#include <boost/process/v1/environment.hpp>
#include <boost/process/v1/error.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/io.hpp>
#include <boost/process/v1/pipe.hpp>
#include <boost/process/v1/posix.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/environment.hpp>
#include <boost/process/error.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/io.hpp>
#include <boost/process/pipe.hpp>
#include <boost/process/posix.hpp>
namespace process = boost::process;
#endif

#include "support/confinement.h"
#include "support/janitor.h"
#include "support/system_error.h"

namespace cushrink {
namespace {

constexpr long close_range_call = 436;
constexpr int channel_number = 3;

// These two run between vfork and exec, in our memory: they may make system calls and nothing else.
bool enter_own_session(const Spawn& request) {
  ::setsid();
  if (request.janitor >= 0) tell_janitor(request.janitor, GroupChange::started, ::getpid());
  const rlimit none{0, 0};
  ::setrlimit(RLIMIT_CORE, &none);
  ::signal(SIGPIPE, SIG_DFL);
  return (request.folder.empty() || ::chdir(request.folder.c_str()) == 0) &&
         (request.write_rules < 0 || obey_write_rules(request.write_rules));
}

// Boost's limit_handles would list /proc/self/fd for every candidate.
bool arrange_other_descriptors(const Spawn& request) {
  const auto pass = [](int from, int to) { return ::dup2(from, to) == to && ::fcntl(to, F_SETFD, 0) == 0; };
  if (!pass(request.input >= 0 ? request.input : ::open("/dev/null", O_RDONLY), STDIN_FILENO)) return false;
  if (request.channel >= 0 && !pass(request.channel, channel_number)) return false;
  ::syscall(close_range_call, channel_number + (request.channel >= 0), ~0U, 0);
  return true;
}

// Only the child's own end of a pipe passes through exec.
process::pipe new_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("cannot make a pipe");
  ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return process::pipe(ends[0], ends[1]);
}

Descriptor take_source(process::pipe& pipe) {
  Descriptor source(pipe.native_source());
  pipe.assign_source(-1);
  return source;
}

}  // namespace

struct Spawned::Handle {
  process::child child;
};

Spawned::Spawned(const Spawn& request) {
  process::environment environment = boost::this_process::environment();
  for (const auto& [name, value] : request.environment) environment[name] = value;
  for (int attempt = 0;; ++attempt) {
    volatile int failure = 0;
    const auto fail = [&](int error) {
      failure = error;
      ::_exit(127);
    };
    const auto step = [&](bool (*prepare)(const Spawn&)) {
      return process::extend::on_exec_setup([&, prepare](auto& /*executor*/) {
        if (!prepare(request)) fail(errno);
      });
    };
    process::pipe out_pipe = new_pipe();
    process::pipe err_pipe = new_pipe();
    // vfork, because fork would copy the page tables of a large process for every candidate.
    handle_ = std::make_unique<Handle>(Handle{process::child(
        process::exe = request.program.string(), process::args = request.arguments, environment,
        step(enter_own_session), process::std_out > out_pipe, process::std_err > err_pipe,
        step(arrange_other_descriptors),
        process::extend::on_exec_error([&](auto& /*executor*/, const std::error_code& error) { fail(error.value()); }),
        process::posix::use_vfork, process::ignore_error)});
    if (id() < 0) throw_system_error("cannot start " + request.program.string());
    out = take_source(out_pipe);
    err = take_source(err_pipe);
    if (failure == 0) return;
    if (request.janitor >= 0) tell_janitor(request.janitor, GroupChange::ended, id());
    wait();
    // Until it execs, another thread's child holds every file that we had open, a script just written included.
    if (failure != ETXTBSY || attempt == 100) throw_system_error("cannot start " + request.program.string(), failure);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

Spawned::~Spawned() { handle_->child.detach(); }

pid_t Spawned::id() const { return handle_->child.id(); }

int Spawned::wait() {
  std::error_code ignored;
  handle_->child.wait(ignored);
  return handle_->child.native_exit_code();
}

}  // namespace cushrink

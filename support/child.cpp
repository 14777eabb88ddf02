#include "support/child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <set>

#include "support/confinement.h"
#include "support/descendants.h"
#include "support/errors.h"
#include "support/janitor.h"
#include "support/stop.h"
#include "support/system_error.h"

namespace cushrink {
namespace {

constexpr long pidfd_open_call = 434;
constexpr int longest_wait_ms = 25;
constexpr std::chrono::milliseconds memory_check_interval{100};

fs::path program_of(const Command& command) {
  const std::string& name = command.arguments.at(0);
  if (name.find('/') != std::string::npos) return name;
  if (auto found = find_program(name)) return *found;
  throw EnvironmentError(fmt::format("cannot start {}: it is not on PATH", name));
}

Descriptor open_input(const Command& command) {
  if (!command.input) return {};
  Descriptor input(::open(command.input->c_str(), O_RDONLY | O_CLOEXEC));
  if (!input) throw_system_error("cannot read " + command.input->string());
  return input;
}

std::size_t resident_bytes(const std::vector<pid_t>& processes) {
  std::size_t pages = 0;
  for (const pid_t id : processes) {
    std::size_t reserved = 0;
    std::size_t resident = 0;
    std::ifstream(fmt::format("/proc/{}/statm", id)) >> reserved >> resident;
    pages += resident;
  }
  return pages * ::sysconf(_SC_PAGESIZE);
}

}  // namespace

Child::Child(const Command& command, int channel)
    : mark_(fmt::format("{}={}", owner_variable, temporary_.path().string())), memory_limit_(command.memory_limit) {
  throw_if_stopped();
  const Descriptor input = open_input(command);
  const Descriptor rules = command.confine_writes ? write_rules({command.folder, temporary_.path()}) : Descriptor();
  Spawn request{.program = program_of(command),
                .arguments = {command.arguments.begin() + 1, command.arguments.end()},
                .environment = command.environment,
                .folder = command.folder,
                .input = input.get(),
                .channel = channel,
                .write_rules = rules.get(),
                .janitor = janitor().socket};
  // A compiler that is killed leaves its temporary files behind.
  request.environment.emplace("TMPDIR", temporary_.path());
  request.environment.emplace(owner_variable, temporary_.path());
  process_.emplace(request);
  end_event_ = Descriptor(static_cast<int>(::syscall(pidfd_open_call, id(), 0)));
}

Child::~Child() { finish(); }

void Child::wait(std::vector<pollfd> events) const {
  throw_if_stopped();
  events.push_back({end_event_.get(), POLLIN, 0});
  ::poll(events.data(), events.size(), longest_wait_ms);
  throw_if_stopped();
}

bool Child::has_ended() const {
  // The leader stays unreaped, so that its group's number cannot pass to a stranger before we kill it.
  siginfo_t info{};
  return status_ || ::waitid(P_PID, id(), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

bool Child::exceeds_memory_limit() {
  if (!memory_limit_ || Clock::now() - memory_checked_ < memory_check_interval) return false;
  memory_checked_ = Clock::now();
  return resident_bytes(descendants(id(), mark_)) > *memory_limit_;
}

void Child::kill() const {
  if (!status_) ::kill(-id(), SIGKILL);
}

int Child::finish() {
  if (!status_) {
    kill();
    // One may start another before it dies, so we look until there is no new one.
    std::set<pid_t> killed{id()};
    for (std::size_t known = 0; std::exchange(known, killed.size()) < killed.size();) {
      for (const pid_t stray : descendants(id(), mark_))
        if (killed.insert(stray).second) ::kill(stray, SIGKILL);
    }
    tell_janitor(janitor().socket, GroupChange::ended, id());
    status_ = process_->wait();
  }
  return *status_;
}

void read_available(Descriptor& source, std::string& text, std::size_t limit) {
  char buffer[1 << 16];
  while (source && text.size() <= limit) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(source.get(), buffer, sizeof buffer));
    if (count < 0 && errno == EAGAIN) return;
    if (count > 0) {
      text.append(buffer, count);
    } else {
      source = {};
    }
  }
}

}  // namespace cushrink

#include "support/child.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "support/confinement.h"
#include "support/errors.h"
#include "support/janitor.h"
#include "support/spawn.h"
#include "support/stop.h"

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

std::size_t resident_bytes(pid_t group) {
  std::size_t pages = 0;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/proc", ignored)) {
    const auto id = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (id == 0 || ::getpgid(id) != group) continue;
    std::size_t reserved = 0;
    std::size_t resident = 0;
    std::ifstream(entry.path() / "statm") >> reserved >> resident;
    pages += resident;
  }
  return pages * ::sysconf(_SC_PAGESIZE);
}

}  // namespace

Child::Child(const Command& command, std::vector<int> descriptors) : memory_limit_(command.memory_limit) {
  throw_if_stopped();
  const Descriptor rules = command.confine_writes ? write_rules({command.folder, temporary_.path()}) : Descriptor();
  Spawn request{.program = program_of(command),
                .arguments = command.arguments,
                .environment = command.environment,
                .folder = command.folder,
                .descriptors = std::move(descriptors),
                .write_rules = rules.get(),
                .janitor = janitor().socket};
  // A compiler that is killed leaves its temporary files behind.
  request.environment.emplace("TMPDIR", temporary_.path());
  id_ = spawn(request);
  end_event_ = Descriptor(static_cast<int>(::syscall(pidfd_open_call, id_, 0)));
}

Child::~Child() { finish(); }

void Child::wait(std::vector<pollfd> events) const {
  throw_if_stopped();
  events.push_back({end_event_.get(), POLLIN, 0});
  // Before Linux 5.3 no event marks the end, but it is near once the pipes have closed.
  const bool blind = std::ranges::all_of(events, [](const pollfd& event) { return event.fd < 0; });
  ::poll(events.data(), events.size(), blind ? 1 : longest_wait_ms);
  throw_if_stopped();
}

bool Child::has_ended() const {
  // The leader stays unreaped, so that its group's number cannot pass to a stranger before we kill it.
  siginfo_t info{};
  return status_ || ::waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

bool Child::exceeds_memory_limit() {
  if (!memory_limit_ || Clock::now() - memory_checked_ < memory_check_interval) return false;
  memory_checked_ = Clock::now();
  return resident_bytes(id_) > *memory_limit_;
}

void Child::kill() const {
  if (!status_) ::kill(-id_, SIGKILL);
}

int Child::finish() {
  if (!status_) {
    kill();
    tell_janitor(janitor().socket, GroupChange::ended, id_);
    int status = 0;
    TEMP_FAILURE_RETRY(::waitpid(id_, &status, 0));
    status_ = status;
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

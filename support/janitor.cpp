#include "support/janitor.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <atomic>
#include <charconv>
#include <cstdlib>
#include <ctime>
#include <optional>

#include "support/descriptor.h"
#include "support/process.h"
#include "support/spawn.h"
#include "support/system_error.h"

namespace cushrink {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view root_prefix = "cushrink-scratch-";

constexpr const char* script = R"sh(trap '' HUP INT TERM USR1
exec >/dev/null 2>&1
groups=' '
while read -r change group; do
  case $change$groups in
    +*) groups="$groups$group " ;;
    -*" $group "*) groups="${groups%% "$group" *} ${groups#* "$group" }" ;;
  esac
done
for group in $groups; do kill -s KILL -- "-$group"; done
for round in 1 2 3; do
  strays=$(command -p grep -lszF "CUSHRINK_OWNER=$1/" /proc/[0-9]*/environ)
  [ "$strays" ] || break
  for stray in $strays; do stray=${stray#/proc/}; kill -s KILL "${stray%/environ}"; done
done
for link in "$1"/draft-*; do [ -e "$link" ] && command -p rm -f "$(command -p readlink "$link")"; done
command -p rm -rf "$1" || { command -p sleep 1; command -p chmod -R u+rwx "$1"; command -p rm -rf "$1"; })sh";

// nvcc hands paths to a shell unquoted, so a TMPDIR that would need quoting is passed over.
fs::path temporary_folder() {
  std::error_code error;
  fs::path folder = fs::canonical(fs::temp_directory_path(error), error);
  return !error && shell_join({folder}) == folder.string() ? folder : "/tmp";
}

Descriptor open_folder(const fs::path& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

// A reboot or a batch system ends the janitor too. A live run holds a lock on its root, from a moment after making it.
void remove_abandoned_roots(const fs::path& parent) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().string().starts_with(root_prefix)) continue;
    const Descriptor root = open_folder(entry.path());
    struct stat status{};
    if (::fstat(root.get(), &status) != 0 || status.st_uid != ::geteuid()) continue;
    if (std::time(nullptr) - status.st_mtime > 60 && ::flock(root.get(), LOCK_EX | LOCK_NB) == 0) {
      fs::remove_all(entry.path(), ignored);
    }
  }
}

class RunningJanitor : public Janitor {
 public:
  RunningJanitor() {
    const fs::path parent = temporary_folder();
    remove_abandoned_roots(parent);
    std::string root = (parent / root_prefix).string() + "XXXXXX";
    if (::mkdtemp(root.data()) == nullptr) throw_system_error("cannot make a scratch folder in " + parent.string());
    scratch_root = root;
    lock_ = open_folder(root);
    ::flock(lock_.get(), LOCK_EX);
    Connection connection = Connection::socket();
    process_.emplace(Spawn{.program = "/bin/sh",
                           .arguments = {"-c", script, "janitor", root},
                           .environment = {{owner_variable, ""}},
                           .folder = "/",
                           .input = connection.theirs.get()});
    connection_ = std::move(connection.ours);
    socket = connection_.get();
  }

  // At an orderly exit the janitor is done before we are.
  ~RunningJanitor() {
    if (::getpid() != owner_) return;
    ::shutdown(socket, SHUT_WR);
    process_->wait();
  }

 private:
  pid_t owner_ = ::getpid();
  std::optional<Spawned> process_;
  Descriptor lock_;
  Descriptor connection_;
};

}  // namespace

const Janitor& janitor() {
  static const RunningJanitor running;
  return running;
}

RemovedIfKilled::RemovedIfKilled(const fs::path& file) {
  static std::atomic<unsigned long> next;
  std::error_code ignored;  // A full TMPDIR must not keep a result from being saved.
  link_ = janitor().scratch_root / ("draft-" + std::to_string(next++));
  fs::create_symlink(fs::absolute(file, ignored), link_, ignored);
}

RemovedIfKilled::~RemovedIfKilled() { ::unlink(link_.c_str()); }

void tell_janitor(int socket, GroupChange change, pid_t group) {
  char line[24] = {static_cast<char>(change), ' '};
  char* end = std::to_chars(line + 2, line + sizeof line - 1, group).ptr;
  *end++ = '\n';
  ::send(socket, line, end - line, MSG_NOSIGNAL);
}

}  // namespace cushrink

#include "support/confinement.h"

#include <fcntl.h>
#include <sys/prctl.h>

#include <cstdint>

namespace cushrink {
namespace {

// Landlock's interface is spelt out, because the kernel headers that we build with may be older than it.
constexpr long create_ruleset_call = 444;
constexpr long add_rule_call = 445;
constexpr long restrict_self_call = 446;
constexpr int ask_for_version = 1;
constexpr int path_beneath_rule = 1;
constexpr std::uint64_t write_to_file = 1U << 1;
constexpr std::uint64_t make_or_remove = 0x1ff0;
constexpr std::uint64_t move_between_folders = 1U << 13;  // From version 2.
constexpr std::uint64_t truncate_file = 1U << 14;         // From version 3.

struct [[gnu::packed]] PathBeneath {
  std::uint64_t allowed;
  std::int32_t folder;
};

long landlock_version() {
  static const long version = ::syscall(create_ruleset_call, nullptr, 0, ask_for_version);
  return version;
}

void allow(const Descriptor& rules, const std::filesystem::path& path, std::uint64_t rights) {
  const Descriptor folder(::open(path.c_str(), O_PATH | O_CLOEXEC));
  const PathBeneath rule{rights, folder.get()};
  if (folder) ::syscall(add_rule_call, rules.get(), path_beneath_rule, &rule, 0);
}

}  // namespace

bool can_confine_writes() { return landlock_version() > 0; }

Descriptor write_rules(const std::vector<std::filesystem::path>& folders) {
  if (!can_confine_writes()) return {};
  const std::uint64_t file_rights = write_to_file | (landlock_version() >= 3 ? truncate_file : 0);
  const std::uint64_t all = file_rights | make_or_remove | (landlock_version() >= 2 ? move_between_folders : 0);
  Descriptor rules(static_cast<int>(::syscall(create_ruleset_call, &all, sizeof all, 0)));
  for (const auto& folder : folders) allow(rules, folder, all);
  allow(rules, "/dev/shm", all);
  allow(rules, "/dev", file_rights);
  allow(rules, "/proc", file_rights);  // The CUDA driver names its threads there.
  return rules;
}

bool obey_write_rules(int rules) {
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && ::syscall(restrict_self_call, rules, 0) == 0;
}

}  // namespace cushrink

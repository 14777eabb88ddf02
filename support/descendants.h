#pragma once

#include <sys/types.h>

#include <string_view>
#include <vector>

namespace cushrink {

// The live processes that came from a child of ours which leads a session, the child included. Those that began a
// session of their own are known by this entry of their environment, such as "NAME=value".
std::vector<pid_t> descendants(pid_t leader, std::string_view mark);

// How many processes the kernel has killed for lack of memory, in any cgroup.
long memory_kills();

}  // namespace cushrink

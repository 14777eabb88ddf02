// Reports each run of nvcc and ptxas, whoever starts them.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "oracle/capture/library/connection.h"

namespace cushrink::capture {
namespace {

ToolRun* this_run = nullptr;
pid_t tool_process = 0;

// The C library gives a constructor the arguments of `main`.
[[gnu::constructor]] void note_tool(int count, char** words) {
  char* const nvcc = std::getenv(nvcc_variable);
  if (count == 0 || nvcc == nullptr) return;
  const std::string_view path = words[0];
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (name != "nvcc" && name != "ptxas" && !name.starts_with("ptxas-")) return;
  char program[4096] = {};
  if (::readlink("/proc/self/exe", program, sizeof program - 1) < 0) return;
  // A compiler cache or a script may go by the compiler's name.
  if (std::string_view(program).find(name == "nvcc" ? "/nvcc" : "/ptxas") == std::string_view::npos) return;
  // Its `main` may use the environment that it was given, so setenv would not do.
  const auto digits = static_cast<int>(std::strlen(nvcc));
  if (name == "nvcc") std::snprintf(nvcc, digits + 1, "%0*d", digits, ::getpid());
  ToolRun run{program, current_folder(), {words + 1, words + count}, static_cast<int>(std::strtol(nvcc, nullptr, 10))};
  if (name == "nvcc") return tell(run);
  this_run = new ToolRun(std::move(run));
  tool_process = ::getpid();
}

[[gnu::destructor]] void report_tool() {
  if (this_run != nullptr && ::getpid() == tool_process) tell(*this_run);
}

}  // namespace
}  // namespace cushrink::capture

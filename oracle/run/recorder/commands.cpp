// Traces the compilers and archivers that a project's own build starts, wherever it takes them from.

#include <filesystem>

#include "emulator/runtime/protocol.h"

namespace cushrink::recorder {
namespace {

// Such as nvcc, ar, g++-12 and x86_64-linux-gnu-gcc.
bool is_build_tool(std::string name) {
  name.erase(name.find_last_not_of("0123456789.-") + 1);
  name.erase(0, name.find_last_of("/-") + 1);
  return std::ranges::any_of(
      std::initializer_list<const char*>{"nvcc", "gcc", "g++", "cc", "c++", "clang", "clang++", "ar"},
      [&](const char* tool) { return name == tool; });
}

// The C library gives a constructor the arguments of `main`.
[[gnu::constructor]] void trace_command(int count, char** words) {
  if (count == 0 || protocol::number_setting(protocol::commands_variable, 0) == 0 || !is_build_tool(words[0])) return;
  std::error_code ignored;
  std::string line = "command\t" + protocol::trace_field(std::filesystem::current_path(ignored).string());
  for (int i = 0; i < count; ++i) line += '\t' + protocol::trace_field(words[i]);
  protocol::write_trace(line + '\n');
  // The stages that it starts are not the build's. Its `main` may use the environment that it was given.
  *std::getenv(protocol::commands_variable) = '0';
}

}  // namespace
}  // namespace cushrink::recorder

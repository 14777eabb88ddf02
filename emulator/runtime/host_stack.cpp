#include "emulator/runtime/host_stack.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include <array>
#include <filesystem>
#include <map>
#include <string>

#include "support/text.h"

namespace cushrink::runtime {
namespace {

using Lines = std::vector<emulator::Location>;

constexpr std::size_t most_frames = 64;

// Without an environment, so that our libraries are not loaded into it. Empty if it cannot be run.
std::string output_of(std::vector<std::string> words) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addclose(&actions, STDERR_FILENO);
  pid_t child = 0;
  const bool started = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), &arguments.back()) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output;
  std::array<char, 4096> piece{};
  for (ssize_t size = 0; (size = read(ends[0], piece.data(), piece.size())) > 0;) output.append(piece.data(), size);
  close(ends[0]);
  if (started) waitpid(child, nullptr, 0);
  return output;
}

// The executable or library that holds the instruction. Null for those that are not the user's.
const link_map* object_of(std::uintptr_t instruction) {
  Dl_info info{};
  link_map* object = nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers.
  if (!dladdr1(reinterpret_cast<void*>(instruction), &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP))
    return nullptr;
  const bool is_foreign = contains_any(object->l_name, {"libcushrink-", "/libc.so", "/libstdc++.", "/libcudart.",
                                                        "/libcublas", "/libpthread.", "/ld-linux", "/libasan."});
  return is_foreign ? nullptr : object;
}

// addr2line prints each address, and below it "FILE:LINE" for that place and for each call that it was inlined at.
void look_up(const link_map& object, const std::vector<std::uintptr_t>& instructions,
             std::map<std::uintptr_t, Lines>& known) {
  std::error_code ignored;
  const std::string file = *object.l_name ? object.l_name : std::filesystem::read_symlink("/proc/self/exe", ignored);
  std::vector<std::string> words{"addr2line", "--addresses", "--inlines", "--exe", file};
  for (const std::uintptr_t instruction : instructions)
    words.push_back(fmt::format("{:x}", instruction - object.l_addr));
  const std::string output = output_of(std::move(words));
  Lines* lines = nullptr;
  for (const std::string_view line : lines_of(output)) {
    const std::size_t colon = line.rfind(':');
    if (colon == line.npos) {
      lines = &known[object.l_addr + std::strtoull(std::string(line).c_str(), nullptr, 16)];
    } else if (const int number = static_cast<int>(std::strtol(&line[colon] + 1, nullptr, 10)); number > 0 && lines) {
      lines->push_back({std::string(line.substr(0, colon)), number});
    }
  }
}

}  // namespace

HostStack HostStack::here() {
  HostStack stack;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* result) {
        std::vector<Frame>& found = static_cast<HostStack*>(result)->frames;
        int was_interrupted = 0;
        const std::uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
        // A return address may belong to the line after the call.
        found.push_back({address - (was_interrupted ? 0 : 1), _Unwind_GetCFA(context)});
        return found.size() < most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &stack);
  return stack;
}

Lines HostStack::lines() const {
  static auto& known = *new std::map<std::uintptr_t, Lines>;
  std::map<const link_map*, std::vector<std::uintptr_t>> wanted;
  for (const Frame& frame : frames) {
    if (known.try_emplace(frame.instruction).second) wanted[object_of(frame.instruction)].push_back(frame.instruction);
  }
  wanted.erase(nullptr);
  for (const auto& [object, instructions] : wanted) look_up(*object, instructions, known);
  Lines all;
  for (const Frame& frame : frames)
    all.insert(all.end(), known[frame.instruction].begin(), known[frame.instruction].end());
  return all;
}

}  // namespace cushrink::runtime

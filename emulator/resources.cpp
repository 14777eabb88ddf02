#include "emulator/resources.h"

#include <algorithm>
#include <sstream>

#include "emulator/ptx/types.h"

namespace cushrink::emulator {
namespace {

constexpr int invalid_value = 1;
constexpr int out_of_resources = 701;

// What follows `marker` in the line, up to a quote or a blank. Empty if the marker is not there.
std::string word_after(const std::string& line, std::string_view marker) {
  const std::size_t found = line.find(marker);
  if (found == std::string::npos) return {};
  const std::size_t begin = found + marker.size();
  return line.substr(begin, line.find_first_of("' \r", begin) - begin);
}

// A multiprocessor's 65,536 registers lie in four parts. A warp takes its own from one part, 256 at a time.
std::size_t most_threads_with(int registers) { return 16384 / align_up(registers * warp_size, 256) * 4 * warp_size; }

}  // namespace

Resources parse_resources(std::string_view ptxas_log) {
  Resources resources;
  std::istringstream lines{std::string(ptxas_log)};
  std::string kernel;
  std::string function;
  for (std::string line; std::getline(lines, line);) {
    if (std::string entry = word_after(line, "Compiling entry function '"); !entry.empty()) {
      kernel = std::move(entry);
    } else if (std::string name = word_after(line, "Function properties for "); !name.empty()) {
      function = std::move(name);
    } else if (const std::size_t unit = line.find(" bytes stack frame"); unit != std::string::npos) {
      // NVRTC puts "ptxas ." before the number, and nvcc only blanks.
      std::istringstream(line.substr(line.rfind(' ', unit - 1) + 1)) >> resources.frame_bytes[function];
    } else if (const std::string count = word_after(line, ": Used "); !count.empty()) {
      std::istringstream(count) >> resources.registers[kernel];
    }
  }
  return resources;
}

int launch_error(const Kernel& kernel, int registers, Dim3 grid, Dim3 block, std::size_t dynamic_shared_bytes,
                 std::size_t shared_limit) {
  const bool block_fits = block.x <= 1024 && block.y <= 1024 && block.z <= 64 && block.count() <= 1024;
  const bool grid_fits = grid.x <= INT32_MAX && grid.y <= 65535 && grid.z <= 65535;
  if (!block_fits || !grid_fits || block.count() == 0 || grid.count() == 0) return invalid_value;
  if (dynamic_shared_bytes > shared_limit - std::min(shared_limit, kernel.static_shared_bytes)) return invalid_value;
  if (kernel.max_threads != 0 && block.count() > kernel.max_threads) return invalid_value;
  if (registers > 0 && block.count() > most_threads_with(registers)) return out_of_resources;
  return 0;
}

}  // namespace cushrink::emulator

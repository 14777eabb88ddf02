#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <type_traits>

// How the oracle and the libraries that it preloads into a program talk: environment variables in, a trace out.
namespace cushrink::protocol {

inline constexpr const char* trace_variable = "CUSHRINK_TRACE";  // A file to append to. Standard error if unset.
inline constexpr const char* ptx_variable = "CUSHRINK_PTX";      // Files, parted by colons and searched in order.
inline constexpr const char* resources_variable = "CUSHRINK_RESOURCES";  // A file with the output of `ptxas -v`.
inline constexpr const char* check_variable = "CUSHRINK_CHECK";          // 1 turns the checker on.
inline constexpr const char* budget_variable = "CUSHRINK_BUDGET";        // Warp instructions for the whole run.
inline constexpr const char* reversed_variable = "CUSHRINK_REVERSED";    // 1 runs threads and streams in another order.
inline constexpr const char* apart_variable = "CUSHRINK_APART";          // 1 lets warps and lanes drift far apart.
// Warp instructions for each distinct kernel. Of a large launch only some blocks run. Launches beyond
// the allowance are skipped, and report success.
inline constexpr const char* skim_variable = "CUSHRINK_SKIM";
inline constexpr const char* memory_variable = "CUSHRINK_MEMORY";  // Bytes that may be allocated through CUDA at once.
inline constexpr const char* root_variable = "CUSHRINK_ROOT";      // The folder that stands in for the file system.
inline constexpr const char* project_variable = "CUSHRINK_PROJECT";    // Where else relative paths are looked for.
inline constexpr const char* commands_variable = "CUSHRINK_COMMANDS";  // 1 traces the compilers that a build starts.
// 1 makes the recorder wait for the device after each launch, copy, fill, host function and launch of a graph.
inline constexpr const char* serial_variable = "CUSHRINK_SERIAL";
// With a stride, the recorder waits for launches and traces the memory after those from the first to the last.
inline constexpr const char* stride_variable = "CUSHRINK_STRIDE";
inline constexpr const char* first_variable = "CUSHRINK_FIRST";
inline constexpr const char* last_variable = "CUSHRINK_LAST";
// A large block's memory is traced in parts of this size. The variable names those to leave out, between spaces.
inline constexpr std::size_t part_bytes = 64 << 20;
inline constexpr const char* skipped_parts_variable = "CUSHRINK_SKIPPED_PARTS";
inline constexpr char part_mark = '+';  // In the name of such a part, after its block's.
// The launch, counted from 0, before which the recorder writes what it can read to a file and ends the program.
inline constexpr const char* snapshot_variable = "CUSHRINK_SNAPSHOT";
// 1 takes a snapshot before each kernel's 1st, 8th, 64th ... launch and before one with a larger block than it has had.
// The program goes on, but waits for the file to be removed before it takes the next.
inline constexpr const char* survey_variable = "CUSHRINK_SURVEY";
inline constexpr const char* snapshot_file_variable = "CUSHRINK_SNAPSHOT_FILE";
// Of a far larger allocation, the snapshot has only this many bytes from each place that an argument points to.
inline constexpr const char* window_variable = "CUSHRINK_WINDOW";

// When every run starts, and what __DATE__ and __TIME__ say, in seconds since 1970.
inline constexpr std::int64_t pinned_time = 1'750'000'000;

// The exit status of a program that a library ended. The trace says why.
inline constexpr int ended_status = 86;

inline std::string text_setting(const char* variable) {
  const char* value = std::getenv(variable);
  return value ? value : "";
}

inline std::uint64_t number_setting(const char* variable, std::uint64_t otherwise) {
  const char* value = std::getenv(variable);
  return value ? std::strtoull(value, nullptr, 10) : otherwise;
}

template <typename Field>
std::string trace_field(const Field& field) {
  if constexpr (std::is_enum_v<Field>) {
    return std::to_string(static_cast<int>(field));
  } else if constexpr (std::is_arithmetic_v<Field>) {
    return std::to_string(field);
  } else {
    std::string text(field);
    std::replace_if(text.begin(), text.end(), [](char c) { return c == '\t' || c == '\n'; }, ' ');
    return text;
  }
}

// The number that MPI or torchrun gave this process, or 0.
inline std::uint64_t rank() {
  std::uint64_t number = 0;
  for (const char* variable : {"LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_RANK", "OMPI_COMM_WORLD_RANK"})
    number = number_setting(variable, number);
  return number;
}

// Comes before a line's last field, which names the process that wrote it: RANK.PID.
inline constexpr std::string_view process_mark = "\t@";

inline void write_trace(std::string_view line) {
  static const char* const path = std::getenv(trace_variable);
  static const int file = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : STDERR_FILENO;
  if (write(file, line.data(), line.size()) < 0) _exit(ended_status);
}

// Appends one line of tab-separated fields, at once, so that it survives a crash. oracle/run/trace.cpp reads it.
template <typename... Fields>
void trace(const char* event, const Fields&... fields) {
  std::string line = event;
  ((line += '\t' + trace_field(fields)), ...);
  static const std::uint64_t own_rank = rank();
  write_trace(line.append(process_mark) + std::to_string(own_rank) + '.' + std::to_string(getpid()) + '\n');
}

// Traces the event and ends the program where it stands.
template <typename... Fields>
[[noreturn]] void end_with(const char* event, const Fields&... fields) {
  trace(event, fields...);
  _exit(ended_status);
}

}  // namespace cushrink::protocol

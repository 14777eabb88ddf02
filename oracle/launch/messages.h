#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "emulator/finding.h"
#include "oracle/launch/recording.h"

// What passes between the launch subject and its workers.
namespace cushrink::launch {

using Bytes = std::vector<std::byte>;

// Candidates are compiled under this name, and findings refer to it.
// As for a whole program, so that Clang need not compile the headers again.
inline constexpr const char* candidate_file_name = "program.cu";
// The kernel that a candidate's `main` becomes, and the functions through which it describes the launch.
inline constexpr const char* stage_kernel = "cushrink_main";
inline constexpr const char* allocate_hook = "cushrink_allocate";
inline constexpr const char* configure_hook = "cushrink_configure";
inline constexpr const char* argument_hook = "cushrink_argument";
// Called by a profiled kernel with an expression's number, its Element::Kind, its size and its bits.
inline constexpr const char* observe_hook = "cushrink_observe";

// By name: data that is too much for a `main` to spell.
using DataFiles = std::map<std::string, std::string>;

struct Code {
  bool built = false;
  std::string log;  // With ptxas's resource usage, if there is a cubin.
  std::string ptx;
  Bytes cubin;
  bool crashed = false;  // The compiler did.
};

// What a buffer is an array of.
struct Element {
  enum class Kind { other, signed_integer, unsigned_integer, floating, boolean };

  Kind kind = Kind::other;
  std::size_t size = 1;
};

// A launch with the element of each buffer.
struct TypedLaunch {
  Launch launch;
  std::vector<Element> elements;
  std::string refusal;  // Not empty if `main` did not come to a valid launch.
};

struct Observation {
  Element type;
  std::uint64_t runs = 0;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  bool constant = true;
};

struct Outcome {
  enum class End { finished, launch_failed, fault, hang, unsupported };

  End end = End::finished;
  int error = 0;  // CUDA's.
  std::string detail;
  std::string printed;
  std::vector<Bytes> buffers;              // As in the launch, with pointers as the launch has them.
  std::map<std::string, Bytes> variables;  // The writable ones, by readable_name.
  double seconds = 0;

  // From the emulator only.
  std::uint64_t instructions = 0;
  std::vector<emulator::Finding> findings;
  std::vector<bool> zero_was_read;  // For each buffer: the kernel read an element that started as zero.
  std::map<std::uint64_t, Observation> observations;
  std::vector<std::size_t> reach;  // For each buffer, if it was asked for: where the last byte that was touched ends.
  bool inexact = false;            // It used an instruction whose bits it does not reproduce.
};

struct CompileRequest {
  std::string text;
  std::string kernel;  // Instantiated if it is a template.
  std::vector<std::string> options;
  bool may_precompile = false;  // NVRTC is new enough to precompile headers.
};

struct StageRequest {
  std::string ptx;
  std::size_t most_bytes = 0;
};

struct EmulatorOptions {
  bool reversed = false;
  bool apart = false;
  bool wants_reach = false;
};

struct RunRequest {
  Code code;  // Of one kernel, stage_kernel aside.
  Launch launch;
  std::vector<Element> elements;
  std::uint64_t budget = 0;  // Warp instructions, on the emulator.
  bool check = false;
  EmulatorOptions options;
};

using Request = std::variant<CompileRequest, StageRequest, RunRequest>;

// The worker's machine failed, not the candidate.
struct Breakdown {
  std::string message;
};

using Response = std::variant<Code, TypedLaunch, Outcome, Breakdown>;

std::string encode(const Request& request);
std::string encode(const Response& response);
Request decode_request(std::string_view bytes);
Response decode_response(std::string_view bytes);

}  // namespace cushrink::launch

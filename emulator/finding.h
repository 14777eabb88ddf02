#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cushrink::emulator {

struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  std::uint64_t count() const { return std::uint64_t{x} * y * z; }
  bool operator==(const Dim3&) const = default;
};

// From .file and .loc.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;

  auto operator<=>(const Location&) const = default;
};

// One thread at one instruction.
struct Site {
  std::vector<Location> stack;  // The instruction first, then its callers, inlined or not. Line 0 is left out.
  Dim3 block;
  Dim3 thread;
  bool writes = false;
};

// Something that the checker saw. One is kept for each kind and pair of lines.
struct Finding {
  enum class Kind {
    shared_race,
    global_race,
    barrier_divergence,
    uninitialised_read,
    out_of_bounds,  // Use after free too.
    misaligned,
    signed_overflow,
    shift_out_of_range,
    stack_overflow,
    division_by_zero,
    undefined_behaviour,  // Any other check of Clang's sanitizer.
  };

  Kind kind = Kind::shared_race;
  std::string message;        // One sentence, without file or line.
  std::string kernel;         // Mangled.
  Site site;                  // For an uninitialised value: where it decided a branch, an address or an output.
  std::optional<Site> other;  // The earlier access of a race, or where an uninitialised value was first read.
};

// As in report.json: "shared-race".
std::string_view name(Finding::Kind kind);

}  // namespace cushrink::emulator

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
  bool atomic = false;
  // For work in a stream: the host's call that asked for it, then its callers. A copy or a host access has it as
  // `stack` too.
  std::vector<Location> host_stack;
};

// Something that the checker saw. One is kept for each kind and pair of lines. A line in another file than the kernel
// counts together with the calls that led there.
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
    async_race,           // `other` is the asynchronous operation, or the set-up of the barrier.
    stream_race,          // Found by the runtime, from the launches' footprints.
  };

  // How the two sides are related, from the narrowest to the widest.
  enum class Relation { none, lanes, warps, blocks, streams, host };

  // The cause, where the kind alone would lead to the wrong advice.
  enum class Detail {
    none,
    dangling,  // Freed memory, or the frame of a function that has returned.
    host_address,
    host_object,  // A virtual call on an object that was built on the host.
    null_pointer,
    non_coherent_load,  // __ldg of data that the kernel writes.
    narrow_scope,       // Of an atomic operation or a fence.
    missing_fence,      // A flag passes between the threads, but no fence makes it carry the data.
    lane_outside_mask,
    missing_copy_wait,     // cp.async.wait_group or wait_all.
    missing_barrier_wait,  // On the mbarrier that an asynchronous copy signals.
    missing_bulk_wait,     // cp.async.bulk.wait_group.
    missing_wgmma_wait,
    barrier_not_set_up,
    wrong_phase,
    missing_proxy_fence,  // fence.proxy.async, between a store and the bulk copy that reads it.
  };

  Kind kind = Kind::shared_race;
  std::string message;        // One sentence, without file or line.
  std::string kernel;         // Mangled.
  Site site;                  // For an uninitialised value: where it decided a branch, an address or an output.
  std::optional<Site> other;  // The earlier access of a race, or where an uninitialised value was first read.
  Relation relation = Relation::none;  // The widest, if the pair of lines races in several ways.
  bool same_value = false;             // Both sides write, and the later always stored what the earlier had.
  Detail detail = Detail::none;
  bool warning = false;  // It is undefined, but common, and mostly works.
};

// As in report.json: "shared-race".
std::string_view name(Finding::Kind kind);
std::string_view name(Finding::Relation relation);
std::string_view name(Finding::Detail detail);

}  // namespace cushrink::emulator

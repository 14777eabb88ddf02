#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "emulator/checker/findings.h"
#include "emulator/checker/races.h"
#include "emulator/checker/roles.h"
#include "emulator/checker/sites.h"
#include "emulator/checker/touched_memory.h"
#include "emulator/machine/memory.h"
#include "emulator/machine/threads.h"

namespace cushrink::emulator {

// Thrown to end a launch at once.
struct Halt {
  Status status;
};

// One thread that is inside an external function.
struct Caller {
  const Context* context = nullptr;
  unsigned lane = 0;
};

struct LoadedModule {
  std::shared_ptr<const Module> module;
  std::vector<Address> addresses;  // By variable. 0 where there was no room.
};

// What outlasts a launch.
struct Machine {
  bool check;
  GlobalMemory memory;
  Sites sites;
  Roles roles;
  Time now = 1;
  Time next_operation = first_async_time;
  std::uint64_t cycles = 0;
  std::map<const Module*, LoadedModule> modules;
  Caller caller;
};

// One kernel while it runs.
class Launch {
 public:
  Launch(Machine& on, const LoadedModule& loaded, std::size_t kernel_index, const LaunchRequest& asked);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  // In the variable's own state space, for a thread of the block with this rank in its cluster.
  Address variable_address(std::uint32_t index, unsigned rank) const;
  // The blocks of a cluster have their shared slots one after another. These two take generic addresses.
  unsigned rank_of(Address address) const { return SharedAddress::slot(address) / shared_slots.size(); }
  Address in_block(Address address, std::uint32_t rank) const;
  Address parameter_address(std::uint32_t index) const;
  // Where a grid synchronises.
  Address grid_workspace();

  // A frame goes back to a pool when its last path ends.
  std::shared_ptr<Frame> new_frame(const Body& body);
  // Accounts for registers and local memory, and halts a launch that takes too much.
  void charge_rows(std::int64_t rows);
  bool has_room_for_more_blocks() const;

  Machine& machine;
  const Module::Code& code;
  const LaunchRequest& request;
  const Function& kernel;
  const Grid grid;
  const bool check;
  const unsigned width;                 // The lanes of the widest warp.
  std::vector<Parameter> shared_slots;  // Places in a block's shared memory.
  std::size_t shared_bytes = 0;
  Region scratch;  // Takes the accesses that miss all memory without a fault.

  LaunchResult result;
  std::uint64_t started_blocks = 0;
  std::uint64_t signals = 0;  // How often an atomic operation has changed memory.
  Findings findings;
  Races races;
  TouchedMemory touched;

 private:
  void lay_out_shared(const SharedLayout& layout);
  Region& allocate_own(Region::Use use, std::size_t size);

  const LoadedModule& loaded_;
  const Kernel& signature_;
  std::map<std::uint32_t, Address> shared_addresses_;
  std::vector<Region*> own_regions_;
  Address parameters_ = 0;
  Address workspace_ = 0;
  std::vector<std::unique_ptr<Frame>> spare_frames_;
  std::int64_t charged_bytes_ = 0;
};

// What a handler works on.
struct Context {
  Context(Launch& in, Warp& of, const Path& path)
      : launch(in),
        warp(of),
        frame(*path.frame),
        registers(&frame.registers),
        lanes(path.lanes),
        pc(path.pc),
        check(in.check) {}

  Word* row(Row index) const { return (*registers)[index]; }
  SiteId site() const { return frame.first_site + pc; }
  Event event(unsigned lane) const { return {site(), warp.first_thread + lane}; }

  Launch& launch;
  Warp& warp;
  Frame& frame;
  Rows* registers;
  Lanes lanes;  // The active ones.
  std::uint32_t pc;
  bool check;
};

// Throws Unsupported, with the source line of the current instruction.
[[noreturn]] void refuse(const Context& context, const std::string& what);

}  // namespace cushrink::emulator

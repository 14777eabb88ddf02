#pragma once

#include "emulator/machine/launch.h"

// Asynchronous copies. Addresses are checked, and undefined bits move, when a copy is issued. The bytes move when the
// program waits for them, or at once in the reversed order.
namespace cushrink::emulator {

// Halts the launch, with a finding, unless the address is a multiple of `alignment`.
void require_alignment(const Context& context, unsigned lane, Address address, unsigned alignment, bool writes);

// Builds the copy of one instruction. Addresses are generic ones.
class Copier {
 public:
  // Gives the new value of an element from the one at the destination and the one at the source.
  using Combine = std::function<Word(Word old, Word source)>;

  Copier(const Context& context, Finding::Detail missing_wait);

  void move(unsigned lane, Address to, Address from, std::size_t bytes);
  // These two change memory at once.
  void fill(unsigned lane, Address to, std::size_t bytes, Word pattern = 0);
  void combine(unsigned lane, Address to, Address from, std::size_t bytes, unsigned element_bytes, Strength strength,
               const Combine& function);
  // Shows the checker a write that the caller makes itself.
  Races::Range claim(unsigned lane, Address to, unsigned bytes, Strength strength);

  const IssuedCopy& issued() const { return issued_; }

 private:
  template <typename Visit>
  void for_each_part(unsigned lane, Address to, std::optional<Address> from, std::size_t bytes, Strength strength,
                     Visit visit);
  void note(unsigned lane, Races::Range range, Races::Manner manner);

  const Context& context_;
  IssuedCopy issued_;
};

void add_to_open_group(CopyGroups& groups, const IssuedCopy& copy, Lanes lanes);
void commit_group(CopyGroups& groups, Lanes lanes);
// Completes all but each lane's latest `left` groups, or only their reading.
void wait_for_groups(const Context& context, CopyGroups& groups, std::uint32_t left, bool only_reading);
// Each lane arrives on the barrier when its earlier `cp.async` are done.
void arrive_after_copies(const Context& context, Lanes lanes, Mbarrier& barrier);

// For a warp that has exited.
void finish_copies(Warp& warp);

}  // namespace cushrink::emulator

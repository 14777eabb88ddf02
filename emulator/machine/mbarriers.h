#pragma once

#include "emulator/machine/launch.h"

// The phases of an mbarrier. Addresses are generic ones.
namespace cushrink::emulator {

void set_up_mbarrier(const Context& context, unsigned lane, Address address, std::uint32_t count);
void invalidate_mbarrier(const Context& context, unsigned lane, Address address);

// False if it has not been set up. The instruction then runs again later, and must do nothing now.
bool await_set_up(Context& context, unsigned lane, Address address);
// For one that is set up. The checker sees the use.
Mbarrier& use_mbarrier(const Context& context, unsigned lane, Address address);

void expect_bytes(Mbarrier& barrier, std::uint32_t bytes);
void complete_bytes(Launch& launch, Mbarrier& barrier, std::uint32_t bytes);
// Halts the launch if the phase does not expect so many.
void arrive_on(Launch& launch, Mbarrier& barrier, std::uint32_t count, Event event);

// Runs asynchronous work that signals the barrier: at once in the reversed order, and otherwise as late as may be.
void defer(const Launch& launch, Mbarrier& barrier, std::function<void()> work);
// Makes a copy complete its bytes on the barrier.
void signal_when_done(const Context& context, Mbarrier& barrier, const IssuedCopy& copy, std::uint32_t bytes);

// Whether the latest phase of this parity is over. If not, the path's turn ends.
bool test_phase(const Context& context, unsigned lane, Address address, unsigned parity);

}  // namespace cushrink::emulator

#pragma once

#include "emulator/machine/copies.h"
#include "emulator/ptx/statement.h"

// The asynchronous forms of instructions whose names belong to other files.
namespace cushrink::emulator {

void decode_async_store(Statement& statement);  // st.async and red.async
void decode_cluster_barrier(Statement& statement);
void decode_copy_arrival(Statement& statement);  // cp.async.mbarrier.arrive
void decode_tensor_copy(Statement& statement, bool reduces);

// Takes the operation of a reducing copy.
void take_reduction(Statement& statement);
Copier::Combine reduction(const Mode& mode);

// Calls `copy` with the destination in each block of the mask, and signals the mbarrier there with the bytes that it
// returns. With no mask, the addresses stand as they are.
void copy_and_signal(Context& context, unsigned lane, Address to, Address barrier, std::uint32_t mask,
                     const std::function<std::uint32_t(Copier&, Address)>& copy);
// False if one of those mbarriers is not set up: see `await_set_up`.
bool await_receivers(Context& context, unsigned lane, Address barrier, std::uint32_t mask);

}  // namespace cushrink::emulator

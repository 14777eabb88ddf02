#pragma once

#include <string>
#include <string_view>

#include "emulator/machine/launch.h"

namespace cushrink::emulator {

// The local address of an argument or the result of a call that the frame makes.
inline Address outgoing_address(const Frame& frame, Parameter operand) {
  return LocalAddress::make(2 * frame.depth + 1, frame.outgoing_begin + operand.offset);
}

// Runs a host function of the request, or one that the device supplies, for each lane in turn.
void call_external(const Context& context, const Call& operands, std::string_view name);

// For the device's own functions: these read through a generic address, and report a bad one or undefined bits.
Word read_value(const Caller& caller, Address address, unsigned bytes);
std::string read_string(const Caller& caller, Address address, std::size_t longest = SIZE_MAX);

}  // namespace cushrink::emulator

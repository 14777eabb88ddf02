#pragma once

#include <initializer_list>
#include <optional>
#include <string>

#include "emulator/ptx/types.h"
#include "passes/ptx/function.h"

// What the passes know about instructions. A wrong guess about one that is new costs only a rejected candidate.
namespace cushrink::ptx {

// Whether it is an instruction with one of these names.
bool is(const Statement& statement, std::initializer_list<std::string_view> names);

// Its first operand is written.
bool has_result(const Statement& statement);
// For one that has a result: it does something else as well.
bool has_effect(const Statement& statement);
bool steers(const Statement& statement);
// The label statement that a `bra` leads to.
std::optional<std::size_t> branch_target(const Function& function, std::size_t index);
// Its result may come from what the kernel has stored outside global memory.
bool reads_scratch_memory(const Statement& statement);

// The type of its sources, which is the last that it names.
std::optional<emulator::Type> source_type(const Statement& statement);

// A load, store or asynchronous copy that reaches global memory, or may.
struct GlobalAccess {
  const Operand* address = nullptr;
  unsigned bytes = 0;
  bool writes = false;
};
std::optional<GlobalAccess> global_access(const Statement& statement);

// Its opcode without a modifier.
std::string without_modifier(const Statement& statement, std::string_view modifier);
// "[name+offset]"
std::string address_text(std::string_view name, std::int64_t offset);
// A move of all the bits of a register: "mov.b32".
std::string move_opcode(const Name& name);

}  // namespace cushrink::ptx

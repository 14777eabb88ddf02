#pragma once

#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "emulator/module.h"
#include "emulator/ptx/declaration.h"
#include "emulator/ptx/fragment.h"
#include "emulator/ptx/instruction.h"

namespace cushrink::emulator {

// A row that gets its value when its function is entered, so that every operand is a row.
struct Preset {
  enum class Kind : std::uint8_t {
    literal,
    special,    // The special register `index`.
    variable,   // The address of Code::variables[index].
    function,   // The address of Code::functions[index].
    local,      // The address of the frame's local variables.
    outgoing,   // The address of the arguments and results of the calls that the function makes.
    parameter,  // The address of the function's own parameter `index`.
    result,
  };
  Kind kind = Kind::literal;
  std::uint32_t index = 0;
  Word value = 0;  // Added to the above.

  auto operator<=>(const Preset&) const = default;
};

// From .loc. Position 0 of a body is "unknown".
struct Position {
  int file = 0;
  int line = 0;
  int column = 0;
  std::uint32_t inlined_at = 0;
};

struct Call {
  std::uint32_t callee = 0;          // Unless the instruction has a source, which is the callee's address.
  std::vector<Parameter> arguments;  // In the caller's outgoing area.
  Parameter result;
};

// A decoded function. A return is a branch to the end of `instructions`.
struct Body {
  std::vector<Instruction> instructions;
  std::vector<std::uint8_t> row_bits{64};
  std::vector<std::pair<Row, Preset>> presets;
  std::vector<Position> positions{Position{}};
  std::vector<Call> calls;
  std::vector<Product> products;  // The operands of matrix instructions, by Instruction::target.
  std::vector<std::vector<std::uint32_t>> branch_tables;
  std::vector<std::string> refusals;
  std::size_t local_bytes = 0;
  std::size_t outgoing_bytes = 0;
  Row stack_top = no_row;  // Counts the bytes that `alloca` has taken.
  // See instructions/temporaries.h.
  struct Temporaries {
    Row address = no_row;
    std::array<Row, 4> values{};
  } temporaries;
};

struct Function {
  std::string_view name;
  std::vector<Declaration> parameters;
  std::vector<Declaration> results;
  std::string_view text;  // From brace to brace. Empty if the function is only declared.
  int first_line = 0;
  std::map<std::string_view, std::uint32_t> own_variables;
  std::vector<std::string_view> mentions;  // The functions and variables that its text names.
  bool is_kernel = false;

  mutable std::once_flag decode_once;
  mutable Body body;  // Use body_of().
};

// Where a kernel's shared variables lie in a block's shared memory. The dynamic part follows them.
struct SharedLayout {
  std::map<std::uint32_t, std::size_t> offsets;  // By variable.
  std::size_t static_bytes = 0;
};

struct Module::Code {
  std::string text;
  std::string_view target;  // Such as sm_90a.
  std::deque<Function> functions;
  std::vector<Declaration> variables;
  std::unordered_map<std::string_view, std::uint32_t> function_named;
  std::unordered_map<std::string_view, std::uint32_t> variable_named;
  std::map<int, std::string> files;

  std::vector<Kernel> kernels;
  std::vector<SharedLayout> shared_layouts;  // One for each kernel.
  std::vector<Variable> visible_variables;
};

// Decodes a function when it is first asked for.
const Body& body_of(const Module::Code& code, const Function& function);

}  // namespace cushrink::emulator

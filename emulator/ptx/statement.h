#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "emulator/ptx/operand.h"
#include "emulator/ptx/scopes.h"

namespace cushrink::emulator {

// Stands for the end of the function in Statement::label.
constexpr std::string_view return_label = "(return)";

// One instruction's text, from which a family's decoder builds the Instruction. The decoder takes the modifiers that
// it understands; any that is left over gets the instruction refused. Whatever does not fit throws Refusal.
class Statement {
 public:
  // Reads the operands, up to the semicolon.
  Statement(std::string_view opcode, Lexer& lexer, Scopes& names, Body& into, Instruction& built);

  std::string_view name() const { return name_; }
  bool has_float_type() const;

  bool take(std::string_view modifier);
  // The index of the one that is present.
  std::optional<unsigned> take_any(std::initializer_list<std::string_view> modifiers);
  unsigned take_one(std::initializer_list<std::string_view> modifiers);
  void drop_starting_with(std::string_view prefix);
  // Takes the first such modifier. Empty if there is none.
  std::string_view take_starting_with(std::string_view prefix);
  // Only a decoder that handles two elements in a register allows pairs.
  Type take_type(bool allow_pair = false);
  Space take_space();
  // Throws if a modifier was not taken.
  void finish() const;

  std::size_t operand_count() const { return operands_.size(); }
  const Operand& operand(std::size_t index) const;

  // The rows of an operand, for an instruction that has more than Instruction holds.
  std::vector<Row> destination_rows(std::size_t index);
  std::vector<Row> source_rows(std::size_t index, Type type);
  // A group adds each of its items, and a 128-bit register both of its halves.
  void add_destination(std::size_t index);
  void add_source(std::size_t index, Type type);
  void add_source_row(Row row);
  void add_destination_row(Row row);
  // Adds the address, then its coordinates if it has any. Only the first address has its constant in
  // Instruction::offset, so this returns it too.
  std::int64_t add_address(std::size_t index);

  // The usual form: one destination and `source_count` sources. It takes the type, unless the decoder has.
  void compute(Handler handler, std::size_t source_count);
  // The same for an instruction that only moves bits. See Spread::selects.
  void select(Handler handler, std::size_t source_count, unsigned controls = 0);

  Scopes& scopes;
  Body& body;
  Instruction& instruction;
  Mode& mode;
  std::string_view label;  // What `instruction.target` will be, once all labels are known.

 private:
  Row source_row(const Operand& operand, Type type);
  template <typename Visit>
  void visit_destinations(std::size_t index, Visit visit);
  template <typename Visit>
  void visit_sources(std::size_t index, Type type, Visit visit);

  std::string_view name_;
  std::vector<std::string_view> modifiers_;
  std::vector<Operand> operands_;
  bool has_address_ = false;
};

}  // namespace cushrink::emulator

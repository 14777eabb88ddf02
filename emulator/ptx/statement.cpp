#include "emulator/ptx/statement.h"

#include <algorithm>
#include <utility>

namespace cushrink::emulator {

Statement::Statement(std::string_view opcode, Lexer& lexer, Scopes& names, Body& into, Instruction& built)
    : scopes(names), body(into), instruction(built), mode(built.mode), name_(opcode.substr(0, opcode.find('.'))) {
  modifiers_.reserve(4);
  operands_.reserve(4);
  for (opcode.remove_prefix(name_.size());; opcode.remove_prefix(modifiers_.back().size() + 1)) {
    if (opcode.empty() && lexer.peek().starts_with('.')) opcode = lexer.next();
    if (opcode.empty()) break;
    modifiers_.push_back(opcode.substr(1, opcode.find('.', 1) - 1));
  }
  if (lexer.peek() == ";") return;
  do operands_.push_back(read_operand(lexer));
  while (lexer.accept(","));
  if (lexer.peek() != ";") throw Refusal{"its operands have an unknown form"};
}

bool Statement::has_float_type() const {
  return std::ranges::any_of(modifiers_,
                             [](auto modifier) { return type_named(modifier).value_or(Type{}).is_float(); });
}

bool Statement::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

std::optional<unsigned> Statement::take_any(std::initializer_list<std::string_view> modifiers) {
  const auto* found = std::ranges::find_if(modifiers, [&](auto modifier) { return take(modifier); });
  if (found == modifiers.end()) return std::nullopt;
  return found - modifiers.begin();
}

unsigned Statement::take_one(std::initializer_list<std::string_view> modifiers) {
  if (const auto index = take_any(modifiers)) return *index;
  throw Refusal{"this form of it is unknown"};
}

void Statement::drop_starting_with(std::string_view prefix) {
  std::erase_if(modifiers_, [&](auto modifier) { return modifier.starts_with(prefix); });
}

std::string_view Statement::take_starting_with(std::string_view prefix) {
  for (const std::string_view modifier : modifiers_) {
    if (modifier.starts_with(prefix) && take(modifier)) return modifier;
  }
  return {};
}

Type Statement::take_type(bool allow_pair) {
  for (const std::string_view modifier : modifiers_) {
    if (const auto type = type_named(modifier); type && (allow_pair || !type->pair) && take(modifier)) return *type;
  }
  throw Refusal{"its type is unknown"};
}

Space Statement::take_space() {
  for (const std::string_view modifier : modifiers_) {
    if (const auto space = space_named(modifier); space && take(modifier)) return *space;
  }
  return Space::generic;
}

void Statement::finish() const {
  if (!modifiers_.empty()) throw Refusal{"the modifier ." + std::string(modifiers_[0]) + " is unknown"};
}

const Operand& Statement::operand(std::size_t index) const {
  if (index >= operands_.size()) throw Refusal{"it has too few operands"};
  return operands_[index];
}

template <typename Visit>
void Statement::visit_destinations(std::size_t index, Visit visit) {
  for (const Operand& item : items_of(operand(index))) {
    const auto row = item.name == "_" ? no_row : scopes.find_register(item.name);
    if (!row) throw Refusal{"`" + std::string(item.name) + "` is not a register of a known type"};
    visit(*row);
    if (scopes.is_wide(*row)) visit(*row + 1);
  }
}

template <typename Visit>
void Statement::visit_sources(std::size_t index, Type type, Visit visit) {
  for (const Operand& item : items_of(operand(index))) {
    const Row row = source_row(item, type);
    visit(row);
    if (scopes.is_wide(row)) visit(row + 1);
  }
}

std::vector<Row> Statement::destination_rows(std::size_t index) {
  std::vector<Row> rows;
  visit_destinations(index, [&](Row row) { rows.push_back(row); });
  return rows;
}

std::vector<Row> Statement::source_rows(std::size_t index, Type type) {
  std::vector<Row> rows;
  visit_sources(index, type, [&](Row row) { rows.push_back(row); });
  return rows;
}

void Statement::add_destination(std::size_t index) {
  visit_destinations(index, [&](Row row) { add_destination_row(row); });
}

void Statement::add_source(std::size_t index, Type type) {
  visit_sources(index, type, [&](Row row) { add_source_row(row); });
}

void Statement::add_destination_row(Row row) {
  if (instruction.destination_count == instruction.destinations.size()) throw Refusal{"it has too many results"};
  instruction.destinations[instruction.destination_count++] = row;
}

void Statement::add_source_row(Row row) {
  if (instruction.source_count == instruction.sources.size()) throw Refusal{"it has too many operands"};
  instruction.sources[instruction.source_count++] = row;
}

std::int64_t Statement::add_address(std::size_t index) {
  const Operand& address = operand(index);
  if (address.kind != Operand::Kind::address) throw Refusal{"it needs an address"};
  add_source_row(source_row({.name = address.name}, {}));
  for (const Operand& coordinate : address.items) add_source_row(source_row(coordinate, {.bits = 32}));
  const auto offset = static_cast<std::int64_t>(address.literal.bits);
  if (!std::exchange(has_address_, true)) instruction.offset = offset;
  return offset;
}

Row Statement::source_row(const Operand& operand, Type type) {
  mode.negate |= operand.negated;
  if (operand.name.empty()) return scopes.row_of({.value = encode(operand.literal, type)});
  if (const auto row = scopes.find_register(operand.name)) {
    if (operand.literal.bits != 0) throw Refusal{"it adds a constant to a register operand"};
    return *row;
  }
  Preset preset = scopes.symbol(operand.name);
  preset.value += operand.literal.bits;
  return scopes.row_of(preset);
}

void Statement::compute(Handler handler, std::size_t source_count) {
  if (operands_.size() != source_count + 1) throw Refusal{"the number of its operands is unknown"};
  if (mode.type.bits == 0) mode.type = take_type();
  instruction.run = handler;
  add_destination(0);
  for (std::size_t i = 1; i <= source_count; ++i) add_source(i, mode.from.bits != 0 ? mode.from : mode.type);
}

void Statement::select(Handler handler, std::size_t source_count, unsigned controls) {
  compute(handler, source_count);
  instruction.spread = Spread::selects;
  instruction.controls = controls;
}

}  // namespace cushrink::emulator

#include <map>

#include "emulator/instructions/table.h"
#include "emulator/ptx/code.h"
#include "emulator/ptx/post_dominators.h"
#include "emulator/ptx/statement.h"

namespace cushrink::emulator {
namespace {

// Several stores of one source position, at different offsets, copy a struct. So does a vector store.
void mark_aggregates(std::vector<Instruction>& instructions) {
  std::map<std::uint32_t, Instruction*> stores;
  for (Instruction& instruction : instructions) {
    if (instruction.flow != Flow::next) stores.clear();
    if (!instruction.writes || instruction.space == Space::parameter) continue;
    const auto [entry, added] = stores.try_emplace(instruction.position, &instruction);
    if (instruction.elements > 1) instruction.part_of_aggregate = true;
    if (entry->second->offset != instruction.offset) {
      instruction.part_of_aggregate = entry->second->part_of_aggregate = true;
    }
  }
}

class BodyReader {
 public:
  BodyReader(const Module::Code& code, const Function& function)
      : function_(function), lexer_(function.text, function.first_line), scopes_(code, function, body_) {}

  Body read() {
    while (!lexer_.at_end()) read_statement();
    resolve_labels();
    find_joins(body_, function_.is_kernel);
    mark_aggregates(body_.instructions);
    return std::move(body_);
  }

 private:
  struct LabelUse {
    std::size_t index;  // Of an instruction, or of a branch table.
    std::size_t scope;
    std::string_view label;
  };
  using Place = std::array<int, 3>;  // File, line, column.

  void read_statement() {
    const int line = lexer_.line();
    const std::string_view word = lexer_.next();
    if (word == "{") return scopes_.open();
    if (word == "}") return scopes_.close();
    if (word == ";") return;
    if (word == ".loc") return read_position();
    if (word.starts_with(".reg")) return read_registers(word.substr(4));
    if (word == ".local" || word == ".param") {
      return scopes_.declare_variable(read_declaration(lexer_, *space_named(word.substr(1))));
    }
    if (word.starts_with('.')) return lexer_.skip_past(';');
    if (lexer_.accept(":")) return read_label(word);
    read_instruction(word, line);
  }

  Place read_place() {
    Place place;
    for (int& number : place) number = static_cast<int>(lexer_.integer());
    return place;
  }

  // nvcc spells out the calls around inlined code only where that code starts. Where it goes on later, a place in a
  // template may meanwhile have been named for another instantiation, so the function's name decides.
  std::uint32_t call_of(std::string_view function, const Place& place) {
    const std::uint32_t latest = latest_position_[place];
    const bool is_spelt_out = body_.instructions.empty() || latest > body_.instructions.back().position;
    std::uint32_t& call = latest_call_[{function, place}];
    if (is_spelt_out || call == 0) call = latest;
    return call;
  }

  // Line 0 marks code that the compiler made or merged. It is counted to the line before it.
  void read_position() {
    const Place place = read_place();
    Position position{place[0], place[1], place[2]};
    std::string_view function;
    while (lexer_.accept(",")) {
      if (lexer_.next() == "inlined_at") {
        position.inlined_at = call_of(function, read_place());
      } else {
        function = lexer_.next();
        if (lexer_.accept("+")) lexer_.integer();
      }
    }
    if (position.line == 0 && position.inlined_at == 0) return;
    // Under -G, nvcc does not mark what it has inlined. Text of another file was called from the body's latest own
    // line.
    // A line above the function is not its own either, as that of a functor which the other file calls.
    if (own_position_ == 0) start_ = position;
    if (position.inlined_at == 0 && position.file != start_.file) position.inlined_at = own_position_;
    if (position.inlined_at == 0 && position.line >= start_.line) own_position_ = body_.positions.size();
    position_ = latest_position_[place] = body_.positions.size();
    body_.positions.push_back(position);
  }

  // Registers of an unknown type stay undeclared, which refuses the instructions that use them.
  void read_registers(std::string_view attached_type) {
    const std::string_view type_name = (attached_type.empty() ? lexer_.next() : attached_type).substr(1);
    const auto type = type_name == "b128" ? Type{.bits = 128} : type_named(type_name);
    if (!type) return lexer_.skip_past(';');
    do {
      const std::string_view name = lexer_.next();
      std::uint64_t count = 0;
      if (lexer_.accept("<")) {
        count = lexer_.integer();
        lexer_.expect(">");
      }
      scopes_.declare_register(name, type->total_bits(), count);
    } while (lexer_.accept(","));
  }

  void read_label(std::string_view name) {
    if (!lexer_.accept(".branchtargets")) return scopes_.declare_label(name, body_.instructions.size());
    scopes_.declare_label(name, body_.branch_tables.size());
    do table_entries_.push_back({body_.branch_tables.size(), scopes_.current(), lexer_.next()});
    while (lexer_.accept(","));
    body_.branch_tables.emplace_back();
  }

  void read_instruction(std::string_view opcode, int line) {
    Instruction instruction{.position = position_};
    if (opcode == "@") {
      instruction.guard_negated = lexer_.accept("!");
      const auto guard = scopes_.find_register(lexer_.next());
      if (!guard) lexer_.fail("the guard is not a register");
      instruction.guard = *guard;
      opcode = lexer_.next();
    }
    try {
      Statement statement(opcode, lexer_, scopes_, body_, instruction);
      decode(statement);
      if (!statement.label.empty()) jumps_.push_back({body_.instructions.size(), scopes_.current(), statement.label});
    } catch (const Refusal& refusal) {
      refuse(instruction, opcode, line, refusal.reason);
    } catch (const Unsupported&) {
      refuse(instruction, opcode, line, "its operands have an unknown form");
    }
    lexer_.skip_past(';');
    body_.instructions.push_back(instruction);
  }

  void refuse(Instruction& instruction, std::string_view opcode, int line, const std::string& reason) {
    instruction.flow = Flow::refuse;
    instruction.target = body_.refusals.size();
    body_.refusals.push_back("`" + std::string(opcode) + "` on line " + std::to_string(line) +
                             " of the PTX: " + reason);
  }

  std::uint32_t target_of(const LabelUse& use) const {
    if (use.label == return_label) return body_.instructions.size();
    const auto target = scopes_.find_label(use.label, use.scope);
    if (target && *target <= body_.instructions.size()) return *target;
    throw Unsupported("the PTX of " + std::string(function_.name) + " lacks the label " + std::string(use.label));
  }

  void resolve_labels() {
    for (const LabelUse& use : jumps_) {
      Instruction& jump = body_.instructions[use.index];
      jump.target = target_of(use);
      if (jump.flow == Flow::indexed_branch && jump.target >= body_.branch_tables.size()) {
        throw Unsupported("the PTX label " + std::string(use.label) + " is no list of branch targets");
      }
    }
    for (const LabelUse& use : table_entries_) body_.branch_tables[use.index].push_back(target_of(use));
  }

  const Function& function_;
  Body body_;
  Lexer lexer_;
  Scopes scopes_;
  std::uint32_t position_ = 0;
  Position start_;
  std::uint32_t own_position_ = 0;  // The latest that is not inlined.
  std::map<Place, std::uint32_t> latest_position_;
  std::map<std::pair<std::string_view, Place>, std::uint32_t> latest_call_;
  std::vector<LabelUse> jumps_;
  std::vector<LabelUse> table_entries_;
};

}  // namespace

const Body& body_of(const Module::Code& code, const Function& function) {
  std::call_once(function.decode_once, [&] { function.body = BodyReader(code, function).read(); });
  return function.body;
}

}  // namespace cushrink::emulator

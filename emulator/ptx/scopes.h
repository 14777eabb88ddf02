#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "emulator/ptx/code.h"

namespace cushrink::emulator {

// Why one instruction cannot be run. The rest of its function still can.
struct Refusal {
  std::string reason;
};

// Gives the names in a function's nested braces their rows. A register that is never used gets none.
class Scopes {
 public:
  Scopes(const Module::Code& code, const Function& function, Body& body)
      : code_(code), function_(function), body_(body) {}

  void open();
  void close() { current_ = scopes_[current_].parent; }
  std::size_t current() const { return current_; }

  // With a count above 0, `name` is the prefix of that many registers.
  void declare_register(std::string_view name, unsigned bits, std::uint64_t count);
  void declare_variable(const Declaration& variable);
  void declare_label(std::string_view name, std::uint32_t target) { scopes_[current_].labels[name] = target; }

  std::optional<Row> find_register(std::string_view name);
  // The value of a name that is no register: an address or a special register. Throws Refusal.
  Preset symbol(std::string_view name) const;
  // Where an argument or the result of a call lies. Throws Refusal.
  Parameter outgoing(std::string_view name) const;
  std::optional<std::uint32_t> find_label(std::string_view name, std::size_t scope) const;

  Row row_of(const Preset& preset);
  Row carry();
  Row stack_top();
  void reserve_temporaries();
  // A 128-bit register is two rows. This is true of the first, which is the low half.
  bool is_wide(Row row) const { return wide_rows_.contains(row); }

 private:
  struct Family {
    std::string_view prefix;
    std::uint64_t count;
    unsigned bits;
  };
  struct Stored {
    Preset::Kind area;
    Parameter place;
  };
  struct Scope {
    std::size_t parent = 0;
    std::size_t outgoing_end = 0;
    std::unordered_map<std::string_view, Row> registers;
    std::vector<Family> families;
    std::map<std::string_view, Stored> variables;
    std::unordered_map<std::string_view, std::uint32_t> labels;
  };

  Row add_row(unsigned bits);
  const Stored* find_stored(std::string_view name) const;

  const Module::Code& code_;
  const Function& function_;
  Body& body_;
  std::vector<Scope> scopes_{1};  // Scope 0 lies outside the function's braces, and stays empty.
  std::size_t current_ = 0;
  std::map<Preset, Row> presets_;
  std::set<Row> wide_rows_;
  Row carry_ = no_row;
};

}  // namespace cushrink::emulator

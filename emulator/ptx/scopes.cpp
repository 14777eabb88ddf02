#include "emulator/ptx/scopes.h"

#include <algorithm>
#include <charconv>

#include "emulator/machine/special_registers.h"

namespace cushrink::emulator {

void Scopes::open() {
  scopes_.push_back({.parent = current_, .outgoing_end = scopes_[current_].outgoing_end});
  current_ = scopes_.size() - 1;
}

void Scopes::declare_register(std::string_view name, unsigned bits, std::uint64_t count) {
  scopes_[current_].families.push_back({name, count, bits});
}

void Scopes::declare_variable(const Declaration& variable) {
  Scope& scope = scopes_[current_];
  const bool local = variable.space == Space::local;
  std::size_t& end = local ? body_.local_bytes : scope.outgoing_end;
  const Parameter place{align_up(end, std::max<std::size_t>(variable.alignment, local ? 1 : 8)), variable.size};
  end = place.offset + place.size;
  body_.outgoing_bytes = std::max(body_.outgoing_bytes, scope.outgoing_end);
  scope.variables[variable.name] = {local ? Preset::Kind::local : Preset::Kind::outgoing, place};
}

std::optional<Row> Scopes::find_register(std::string_view name) {
  const auto names_member = [&](const Family& family) {
    if (family.count == 0 || !name.starts_with(family.prefix)) return name == family.prefix;
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(name.data() + family.prefix.size(), name.data() + name.size(), number);
    return error == std::errc{} && end == name.data() + name.size() && number < family.count;
  };
  for (std::size_t index = current_; index != 0; index = scopes_[index].parent) {
    Scope& scope = scopes_[index];
    if (const auto known = scope.registers.find(name); known != scope.registers.end()) return known->second;
    const auto family = std::ranges::find_if(scope.families, names_member);
    if (family != scope.families.end()) return scope.registers[name] = add_row(family->bits);
  }
  return std::nullopt;
}

const Scopes::Stored* Scopes::find_stored(std::string_view name) const {
  for (std::size_t index = current_; index != 0; index = scopes_[index].parent) {
    const auto& variables = scopes_[index].variables;
    if (const auto found = variables.find(name); found != variables.end()) return &found->second;
  }
  return nullptr;
}

Preset Scopes::symbol(std::string_view name) const {
  using enum Preset::Kind;
  if (const Stored* stored = find_stored(name)) return {stored->area, 0, stored->place.offset};
  for (std::uint32_t i = 0; i < function_.parameters.size(); ++i) {
    if (function_.parameters[i].name == name) return {parameter, i};
  }
  if (!function_.results.empty() && function_.results[0].name == name) return {result};
  if (const auto own = function_.own_variables.find(name); own != function_.own_variables.end()) {
    return {variable, own->second};
  }
  if (const auto found = code_.variable_named.find(name); found != code_.variable_named.end()) {
    const Declaration& declaration = code_.variables[found->second];
    if (!declaration.external || declaration.space == Space::shared) return {variable, found->second};
  }
  if (const auto found = code_.function_named.find(name); found != code_.function_named.end()) {
    return {function, found->second};
  }
  if (const auto index = find_special_register(name)) return {special, *index};
  throw Refusal{"`" + std::string(name) + "` has no definition that the emulator knows"};
}

Parameter Scopes::outgoing(std::string_view name) const {
  const Stored* stored = find_stored(name);
  if (stored == nullptr || stored->area != Preset::Kind::outgoing) throw Refusal{"a call's operands must be .param"};
  return stored->place;
}

std::optional<std::uint32_t> Scopes::find_label(std::string_view name, std::size_t scope) const {
  for (; scope != 0; scope = scopes_[scope].parent) {
    const auto& labels = scopes_[scope].labels;
    if (const auto found = labels.find(name); found != labels.end()) return found->second;
  }
  return std::nullopt;
}

Row Scopes::row_of(const Preset& preset) {
  const auto [entry, added] = presets_.try_emplace(preset);
  if (added) body_.presets.emplace_back(entry->second = add_row(64), preset);
  return entry->second;
}

Row Scopes::carry() {
  if (carry_ == no_row) body_.presets.emplace_back(carry_ = add_row(1), Preset{});
  return carry_;
}

Row Scopes::stack_top() {
  if (body_.stack_top == no_row) body_.presets.emplace_back(body_.stack_top = add_row(64), Preset{});
  return body_.stack_top;
}

void Scopes::reserve_temporaries() {
  if (body_.temporaries.address != no_row) return;
  body_.temporaries.address = add_row(64);
  for (Row& row : body_.temporaries.values) row = add_row(64);
}

Row Scopes::add_row(unsigned bits) {
  if (bits == 128) {
    const Row low = *wide_rows_.insert(add_row(64)).first;
    add_row(64);
    return low;
  }
  body_.row_bits.push_back(bits);
  return body_.row_bits.size() - 1;
}

}  // namespace cushrink::emulator

#include "oracle/launch/isolate/column.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "oracle/launch/bytes.h"

namespace cushrink::launch {
namespace {

constexpr std::int64_t shortest_loop = 4;
// With a larger one, the loop's int could overflow.
constexpr std::int64_t largest_shift = 1 << 30;

struct Formula {
  std::string text;
  std::function<std::uint64_t(std::int64_t)> value;
};

// Those that may go on from this index.
std::vector<Formula> formulas_at(const Column& column, std::int64_t index) {
  const Element element = column.element;
  const std::uint64_t bits = column.values[index];
  std::vector<Formula> formulas{{plain_literal(bits, element), [=](std::int64_t) { return bits; }},
                                {"i", [=](std::int64_t i) { return from_integer(i, element); }},
                                {"-i", [=](std::int64_t i) { return from_integer(-i, element); }}};
  const std::int64_t value = to_signed(bits, element.size);
  const bool is_integer =
      element.kind == Element::Kind::signed_integer || element.kind == Element::Kind::unsigned_integer;
  if (is_integer && value > -largest_shift && value < largest_shift) {
    const std::int64_t shift = value - index;
    formulas.push_back({fmt::format("i {} {}", shift < 0 ? '-' : '+', std::abs(shift)),
                        [=](std::int64_t i) { return from_integer(i + shift, element); }});
  }
  return formulas;
}

// Writes what starts at this index, and returns where it ends.
std::int64_t write_run(const Column& column, std::int64_t first, std::vector<std::string>& statements) {
  for (const Formula& formula : formulas_at(column, first)) {
    std::int64_t end = first;
    while (end < std::ssize(column.values) && column.values[end] == formula.value(end)) end++;
    if (end - first < shortest_loop) continue;
    statements.push_back(fmt::format("for (int i = {}; i < {}; i++) {}[i]{} = {};", first, end, column.array,
                                     column.member, formula.text));
    return end;
  }
  statements.push_back(fmt::format("{}[{}]{} = {};", column.array, first, column.member,
                                   plain_literal(column.values[first], column.element)));
  return first + 1;
}

}  // namespace

void write_column(const Column& column, std::size_t most, std::vector<std::string>& statements) {
  for (std::int64_t at = 0; at < std::ssize(column.values) && statements.size() <= most;)
    at = column.values[at] == 0 ? at + 1 : write_run(column, at, statements);
}

std::optional<std::string> spell_numbers(const std::string& array, Element element, std::span<const std::byte> bytes) {
  if (element.kind == Element::Kind::other) return {};
  std::vector<std::uint64_t> values;
  for (std::size_t at = 0; at + element.size <= bytes.size(); at += element.size)
    values.push_back(load_bits(bytes.subspan(at, element.size)));
  std::vector<std::string> statements;
  write_column({array, "", element, values}, most_statements_for_a_buffer, statements);
  if (statements.size() > most_statements_for_a_buffer) return {};
  return fmt::format("{}", fmt::join(statements, "\n"));
}

std::string plain_literal(std::uint64_t bits, Element element) {
  std::string text = literal(bits, element);
  if (element.kind == Element::Kind::floating && text.empty()) {
    const double value = to_double(bits, element.size);
    return value > 0 ? "1 / 0.0" : value < 0 ? "-1 / 0.0" : "0 / 0.0";
  }
  if (element.kind == Element::Kind::floating || element.kind == Element::Kind::boolean) return text;
  return bits > INT64_MAX ? text : text.erase(text.find_last_not_of("ul") + 1);
}

}  // namespace cushrink::launch

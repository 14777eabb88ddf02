#include "emulator/ptx/types.h"

#include <utility>

namespace cushrink::emulator {

std::optional<Type> type_named(std::string_view name) {
  using enum Type::Kind;
  static constexpr std::pair<std::string_view, Type> types[] = {
      {"b32", {untyped, 32}},
      {"u32", {unsigned_integer, 32}},
      {"s32", {signed_integer, 32}},
      {"b64", {untyped, 64}},
      {"u64", {unsigned_integer, 64}},
      {"s64", {signed_integer, 64}},
      {"f32", {ieee, 32}},
      {"f64", {ieee, 64}},
      {"pred", {untyped, 1}},
      {"b16", {untyped, 16}},
      {"u16", {unsigned_integer, 16}},
      {"s16", {signed_integer, 16}},
      {"b8", {untyped, 8}},
      {"u8", {unsigned_integer, 8}},
      {"s8", {signed_integer, 8}},
      {"f16", {ieee, 16}},
      {"f16x2", {ieee, 16, true}},
      {"bf16", {bfloat, 16}},
      {"bf16x2", {bfloat, 16, true}},
      {"u16x2", {unsigned_integer, 16, true}},
      {"s16x2", {signed_integer, 16, true}},
      {"tf32", {tensor_float, 32}},
      {"e4m3", {e4m3, 8}},
      {"e4m3x2", {e4m3, 8, true}},
      {"e5m2", {e5m2, 8}},
      {"e5m2x2", {e5m2, 8, true}},
      {"u4", {unsigned_integer, 4}},
      {"s4", {signed_integer, 4}},
      {"b1", {untyped, 1}},
  };
  for (const auto& [known, type] : types) {
    if (known == name) return type;
  }
  return std::nullopt;
}

std::optional<Space> space_named(std::string_view name) {
  static constexpr std::pair<std::string_view, Space> spaces[] = {
      {"global", Space::global},      {"const", Space::constant},         {"shared", Space::shared},
      {"shared::cta", Space::shared}, {"shared::cluster", Space::shared}, {"local", Space::local},
      {"param", Space::parameter},    {"param::func", Space::parameter},  {"param::entry", Space::parameter},
  };
  for (const auto& [known, space] : spaces) {
    if (known == name) return space;
  }
  return std::nullopt;
}

Word encode(Literal literal, Type type) {
  if (type.bits == 1) return literal.bits != 0;
  if (literal.kind == Literal::Kind::f64 && type.bits == 32) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(literal.bits)));
  }
  if (literal.kind == Literal::Kind::f32 && type.bits == 64 && type.is_float()) {
    return std::bit_cast<Word>(static_cast<double>(std::bit_cast<float>(static_cast<std::uint32_t>(literal.bits))));
  }
  return literal.bits;
}

}  // namespace cushrink::emulator

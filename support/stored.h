#pragma once

#include <nlohmann/json.hpp>
#include <optional>

// How records are stored: as objects with their members' names. A member that a stored record lacks keeps its default,
// so adding one breaks no format. Enumerators are stored as numbers, so new ones go at the end.

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& stored, const std::optional<T>& value) { stored = value ? json(*value) : json(); }
  static void from_json(const json& stored, std::optional<T>& value) {
    value = stored.is_null() ? std::nullopt : std::optional(stored.get<T>());
  }
};

#define CUSHRINK_STORE_MEMBER(member) stored[#member] = record.member;
#define CUSHRINK_LOAD_MEMBER(member) \
  if (stored.contains(#member)) stored[#member].get_to(record.member);

// Defines to_json and from_json.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUSHRINK_STORED(Record, ...)                                              \
  [[maybe_unused]] void to_json(nlohmann::json& stored, const Record& record) {   \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CUSHRINK_STORE_MEMBER, __VA_ARGS__)) \
  }                                                                               \
  [[maybe_unused]] void from_json(const nlohmann::json& stored, Record& record) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CUSHRINK_LOAD_MEMBER, __VA_ARGS__))  \
  }
// NOLINTEND(bugprone-macro-parentheses)

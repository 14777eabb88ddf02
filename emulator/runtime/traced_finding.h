#pragma once

#include <boost/algorithm/hex.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "emulator/finding.h"
#include "support/wire.h"

// A finding as one field of the trace: the whole value in hex, then a colon and its hash.
namespace cushrink::protocol {

inline std::string with_hash(std::string_view hex) {
  return std::string(hex) + ':' + std::to_string(std::hash<std::string_view>()(hex));
}

inline std::string finding_field(const emulator::Finding& finding) {
  return with_hash(boost::algorithm::hex(wire::encode(finding)));
}

// Empty if the program damaged the field.
inline std::optional<emulator::Finding> finding_in(const std::string& field) {
  const std::string hex = field.substr(0, field.find(':'));
  if (hex.empty() || with_hash(hex) != field) return std::nullopt;
  return wire::decode<emulator::Finding>(boost::algorithm::unhex(hex));
}

}  // namespace cushrink::protocol

#pragma once

#include <optional>
#include <string>

#include "oracle/launch/outcomes.h"

namespace cushrink::ptx {

inline constexpr const char* host_data_name = "repro.data";

struct HostProgram {
  std::string text;
  std::string data;  // For host_data_name, if there is too much to spell.
};

// A program for the driver API that loads the PTX or cubin that it is given, makes the launch, and prints the word
// that differs.
HostProgram write_host_program(const Launch& launch, const std::optional<launch::Difference>& difference);

}  // namespace cushrink::ptx

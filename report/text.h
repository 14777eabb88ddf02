#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace cushrink {

// Text from the user's files and programs, made safe to show: UTF-8, with other bytes read as Latin-1, and without
// control characters other than newlines and tabs.
std::string printable(std::string_view bytes);

// At most `count` printable lines of `output`, from where it first differs from `other`. "..." stands for the rest.
std::vector<std::string> excerpt(std::string_view output, std::string_view other, std::size_t count);

// "21.5 s", "3 min 05 s", "8 h 00 min".
std::string duration_text(double seconds);

// "1 line", "2 lines".
std::string counted(std::size_t count, std::string_view noun);

// Indented, with every string made printable.
std::string json_text(nlohmann::ordered_json json);

}  // namespace cushrink

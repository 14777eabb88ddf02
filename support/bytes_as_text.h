#pragma once

#include <string>

// JSON holds only UTF-8, so each byte is stored as the code point with its number.
namespace cushrink {

std::string bytes_as_text(const std::string& bytes);
std::string bytes_from_text(const std::string& text);

}  // namespace cushrink

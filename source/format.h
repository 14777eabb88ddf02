#pragma once

#include <string>
#include <string_view>

namespace cushrink {

// The text laid out by libFormat in a compact style of 100 columns, without empty lines. Only white space changes: the
// text comes back as it is if its tokens would not. Thread-safe.
std::string format(std::string_view text);

}  // namespace cushrink

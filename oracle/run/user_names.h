#pragma once

#include <string>
#include <string_view>

#include "source/source.h"

namespace cushrink {

// What a compiler or a program has printed, with the user's file and line wherever it names the `file` that we wrote
// the source to.
std::string with_user_names(std::string_view text, std::string_view file, const Source& source);

}  // namespace cushrink

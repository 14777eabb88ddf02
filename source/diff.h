#pragma once

#include <string>
#include <string_view>

namespace cushrink {

// A unified diff that `patch -p1` applies to the file `name`. Empty if the texts are equal.
std::string unified_diff(std::string_view before_text, std::string_view after_text, std::string_view name);

}  // namespace cushrink

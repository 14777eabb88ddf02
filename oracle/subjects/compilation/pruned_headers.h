#pragma once

#include <string>
#include <string_view>

namespace cushrink::compilation {

// A preprocessor's output, without those declarations of its headers that the text of `file_name` does not lead to by
// name. It has no line markers. The guess may be wrong, so the result need not compile.
std::string with_pruned_headers(std::string_view preprocessed, const std::string& file_name);

}  // namespace cushrink::compilation

#pragma once

#include <optional>
#include <string>

#include "source/dialect.h"
#include "source/source.h"

namespace cushrink {

// In the Clang worker's answer, two of these enclose the offset that the text after them comes from, or nothing.
inline constexpr char origin_mark = '\1';

struct FlatKernel {
  Source source;  // With the origins of the code that it stands for. It lacks the toolkit's #include lines.
  std::string name;
};

// The one kernel that the source uses, as the compiler instantiates it, with no templates, methods, lambdas or macros
// left. Its parameters keep their layout. The meaning is not always kept, so a caller must look for its fault again.
std::optional<FlatKernel> flatten_kernel(const Source& source, const Dialect& dialect);

}  // namespace cushrink

#pragma once

#include <string>

namespace cushrink {

// A kernel's or a variable's symbol as C++: "render::scale<float>(float*, int)". nvcc and Clang mangle anonymous
// namespaces and static functions differently, and this is the same for both.
std::string readable_name(const std::string& mangled);

// The same without the parameters: "render::scale<float>".
std::string name_without_parameters(const std::string& mangled);

}  // namespace cushrink

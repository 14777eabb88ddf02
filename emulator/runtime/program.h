#pragma once

#include <initializer_list>
#include <string_view>

// The executable of this process, as opposed to its libraries. Both preloaded libraries ask about it.
namespace cushrink::program {

// Whether this address lies in the executable, and the process has the CUDA runtime. Tools such as make do not.
bool is_users_code(const void* caller);

// Whether the name of a function that the executable takes from a library contains one of these.
bool imports_any(std::initializer_list<std::string_view> parts);

// The version of the CUDA runtime that the program is linked against, as 12040. Its minor part is known only if the
// library's file name has it.
int runtime_version();

// CUDA 13 gave some functions more parameters under their old names, and changed some structs.
inline bool is_cuda_12() { return runtime_version() < 13000; }

}  // namespace cushrink::program

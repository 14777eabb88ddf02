#pragma once

#include <dlfcn.h>

namespace cushrink::recorder {

// The function that the program would have called without us. Null if there is none.
template <typename Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace cushrink::recorder

#define CUSHRINK_NEXT(function) cushrink::recorder::next<decltype(function)>(#function)

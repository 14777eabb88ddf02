#pragma once

#include <dlfcn.h>

#include <string>

#include "support/errors.h"

namespace cushrink::launch {

// A shared library that stays loaded until the worker ends. Loading at run time lets one binary work without it.
class Library {
 public:
  explicit Library(const std::string& file) : handle_(dlopen(file.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) throw EnvironmentError(dlerror());
  }

  template <typename Function>
  Function* find(const char* name) const {
    void* symbol = dlsym(handle_, name);
    if (symbol == nullptr) throw EnvironmentError(dlerror());
    return reinterpret_cast<Function*>(symbol);
  }

 private:
  void* handle_;
};

}  // namespace cushrink::launch

// The library's function of this name, typed by its header. CUDA's headers rename functions to their latest version
// with macros, which the second step lets expand.
#define CUSHRINK_FUNCTION(library, name) CUSHRINK_NAMED_FUNCTION(library, name)
#define CUSHRINK_NAMED_FUNCTION(library, name) (library).find<decltype(name)>(#name)

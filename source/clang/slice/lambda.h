#pragma once

#include <optional>

#include "source/clang/slice/reach.h"

namespace cushrink {

// A lambda that host code defines for the device.
bool is_host_closure(const clang::CXXRecordDecl& record);

// Gives the closure and its fields names in the tree, so that types which hold it can be spelt.
void name_closure(clang::CXXRecordDecl& closure);

struct Functor {
  Snippet definition;
  Range copied;
};

// A struct that does what a named closure does. Nothing if it captures `this` or a reference, or is written by a macro.
std::optional<Functor> write_functor(clang::CXXRecordDecl& closure, const Selection& selection, Reach& reach);

}  // namespace cushrink

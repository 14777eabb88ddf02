#pragma once

#include <optional>
#include <string>
#include <vector>

#include "source/dialect.h"
#include "source/source.h"

namespace cushrink {

// How the bytes of a type are written as C++. Types refer to each other by their index in Slice::types.
struct TypeLayout {
  enum class Kind { boolean, signed_integer, unsigned_integer, floating, enumeration, pointer, array, record, opaque };
  struct Member {
    std::string name;
    std::size_t offset = 0;
    std::size_t type = 0;
  };

  Kind kind = Kind::opaque;  // Also a union, a class with bit-fields or with members that `main` cannot assign.
  std::string spelling;      // Valid at file scope, without const. Empty for arrays and for types that have no name.
  std::size_t size = 0;
  std::size_t element = 0;      // Of a pointer or an array. `void` is opaque, with size 1.
  std::vector<Member> members;  // Of a record, those of its bases included.
  bool declarable = true;       // Host code may write `T x;`: the slice leaves it a default constructor there.
};

struct NamedValue {
  std::string name;  // A parameter without one gets one.
  std::size_t type = 0;
  bool is_output = false;  // A functor takes it by a reference through which it may write.
};

// A variable in device memory that is not const.
struct DeviceVariable {
  std::string name;  // Qualified as at file scope, which is also the readable_name of its symbol.
  std::size_t type = 0;
  Range initialiser;  // In Slice::source: from the `=` or brace up to the `,` or `;`. Empty, at that place, if none.
};

// One entry point and the code that it reaches.
struct Slice {
  Source source;     // No host function, no other kernel, nothing unreached. All #include lines stay.
  std::string name;  // As it is written at file scope: "block_range<float, 256>", or a functor's type.
  std::vector<NamedValue> parameters;
  std::vector<DeviceVariable> variables;
  std::vector<TypeLayout> types;
  std::size_t result = 0;  // Of a functor: the type that it returns.
  std::size_t self = 0;    // Of a functor: its own type.
};

// The slice of the kernel that nvcc gave this mangled name. A lambda among its template arguments becomes a named
// functor. Nothing if the source does not define it, if Clang refuses it, or if `main` holds a region to keep.
std::optional<Slice> slice_kernel(const Source& source, const Dialect& dialect, const std::string& mangled_name);

// A slice for the call operator of each functor of the source, in each instantiation that device code calls.
// A device lambda that is handed to a library becomes a named functor, with its captures as members.
std::vector<Slice> slice_functors(const Source& source, const Dialect& dialect);

}  // namespace cushrink

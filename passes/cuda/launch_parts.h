#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "source/syntax.h"

namespace cushrink {

// The arguments of `dim3(x, y)`, or else the grid or block itself.
Nodes extents_of(const Node& shape);

// Sizes to try in place of this one, smallest first. Faults often need two threads, a warp, or just more than that.
std::vector<std::int64_t> sizes_below(std::int64_t size);

// `cudaMallocManaged(&pointer, size);` or `cudaMalloc`, of a local variable.
struct Allocation {
  const Node* statement = nullptr;
  const Node* pointer = nullptr;
  const Node* size = nullptr;
};

std::vector<Allocation> allocations(const Syntax& syntax);

// The subscript in `p[3] = 1;` or `p[3].x = 1;`, given this use of `p`. Null for any other use.
const Node* element_set_through(const Node& use);

// The `p[3]` or `*p` that a use of a pointer is part of, if its index is a constant.
struct FixedElement {
  const Node* node = nullptr;
  std::int64_t index = 0;
};

std::optional<FixedElement> fixed_element(const Node& use);

// The bytes of an element of a pointer or an array, as its uses here or in a kernel show. 1 if none does.
std::int64_t element_size(const Node& variable);

// The parameter of the kernel that this argument of a launch becomes, or null.
const Node* parameter_for(const Node& argument);

}  // namespace cushrink

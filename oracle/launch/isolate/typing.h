#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "oracle/launch/messages.h"
#include "source/slice.h"

// Recorded memory, read through the kernel's types.
namespace cushrink::launch {

// A scalar, a pointer, or a part that has no members which `main` could assign.
struct Leaf {
  std::string path;  // From the object that holds it: ".origin[2].x".
  std::size_t offset = 0;
  std::size_t type = 0;
};

// Leaves out the parts whose bytes are all zero.
void for_each_leaf(const Slice& slice, std::size_t type, std::span<const std::byte> bytes,
                   const std::function<void(const Leaf&)>& visit);

Element element_of(const TypeLayout& type);

struct Target {
  std::size_t buffer = 0;
  std::size_t offset = 0;
};

// The allocation that the address points into, or just past.
std::optional<Target> target_of(const Launch& launch, std::uint64_t address);

const DeviceVariable* variable_of(const Slice& slice, const Buffer& buffer);

// How the kernel first reaches a buffer.
struct BufferType {
  bool reached = false;
  std::string name;
  std::optional<std::size_t> element;  // Nothing if `main` could not name it. A variable's is its whole type.
};

std::vector<BufferType> type_buffers(const Slice& slice, const Launch& launch);

// Without the buffers that the kernel cannot reach.
TypedLaunch type_launch(const Slice& slice, Launch launch);

// The launch's argument at this position, read as signed. Nothing unless it is an integer.
std::optional<std::int64_t> integer_argument(const Slice& slice, const Launch& launch, std::size_t index);

}  // namespace cushrink::launch

// Copies and fills, as work.

#include <cstring>

#include "emulator/runtime/arrays.h"
#include "emulator/runtime/findings.h"
#include "emulator/runtime/host_buffer.h"
#include "emulator/runtime/work.h"

namespace cushrink::runtime {
namespace {

using emulator::Address;
using Use = emulator::Footprint::Use;

// The source or the target: layers of rows of bytes.
struct Box {
  Address start = 0;
  cudaExtent extent{};
  std::size_t pitch = 0;
  std::size_t layer_pitch = 0;
  bool is_cudas = false;  // As opposed to ordinary memory of the host.
  std::shared_ptr<HostBuffer> watched;

  std::size_t rows() const { return extent.height * extent.depth; }
  Address row(std::size_t index) const {
    return start + index / extent.height * layer_pitch + index % extent.height * pitch;
  }
  Address end() const { return row(rows() - 1) + extent.width; }

  bool fits(const emulator::Device& device) const {
    const emulator::Allocation allocation = device.find(start);
    return is_cudas ? end() <= allocation.address + allocation.size : start != 0;
  }

  void add_to(emulator::Footprint& footprint, Use use) const {
    auto& ranges = footprint.ranges;
    for (std::size_t i = 0; is_cudas && i < rows(); ++i) {
      if (i == 0 || ranges.back().address + ranges.back().size != row(i)) ranges.push_back({row(i), 0, use});
      ranges.back().size += extent.width;
    }
  }
};

Box box_of(const Runtime& runtime, cudaArray_const_t array, cudaPitchedPtr memory, cudaPos corner, cudaExtent extent) {
  if (array) {
    memory = {array->data, array->row_bytes(), 0, array->rows()};
    corner.x *= array->element_bytes();
  }
  const std::size_t layer_pitch = memory.pitch * memory.ysize;
  const Address start = address_of(memory.ptr) + corner.z * layer_pitch + corner.y * memory.pitch + corner.x;
  return {start, extent, memory.pitch, layer_pitch, runtime.device.find(address_of(memory.ptr)).size != 0};
}

void copy_row(emulator::Device& device, const Box& to, const Box& from, std::size_t row) {
  const std::size_t size = to.extent.width;
  auto* const target = static_cast<std::byte*>(pointer_to(to.row(row)));
  const auto* const source = static_cast<const std::byte*>(pointer_to(from.row(row)));
  if (to.is_cudas && from.is_cudas) {
    device.copy(to.row(row), from.row(row), size);
  } else if (to.is_cudas) {
    device.write(to.row(row), {source, size});
  } else if (from.is_cudas) {
    device.read(from.row(row), {target, size});
  } else {
    std::memmove(target, source, size);
  }
}

// Reports it if the memory has ceased to be since the copy went into its graph.
bool is_gone(const Runtime& runtime, const Box& box, const Effect& copy, bool writes) {
  const std::optional<HostStack> end = box.watched ? box.watched->end() : std::nullopt;
  if (!runtime.checks || (!end && box.fits(runtime.device))) return false;
  report({.kind = emulator::Finding::Kind::out_of_bounds,
          .message = std::string("A graph copies ") + (writes ? "to" : "from") +
                     " memory that no longer exists when the graph is launched: it keeps the address, not the data.",
          .site = host_site(copy.caller, writes),
          .other = end ? std::optional(host_site(*end, true)) : std::nullopt,
          .relation = emulator::Finding::Relation::host,
          .detail = emulator::Finding::Detail::dangling},
         copy.launch);
  return true;
}

}  // namespace

cudaMemcpy3DParms flat_box(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  return {.srcPtr = {const_cast<void*>(from), size, size, 1},
          .dstPtr = {to, size, size, 1},
          .extent = {size, 1, 1},
          .kind = kind};
}

// As under unified addressing, the pointers decide the direction. `kind` can only be wrong about them.
Work copy_work(Runtime& runtime, const cudaMemcpy3DParms& box, bool for_graph) {
  Work work{.type = cudaGraphNodeTypeMemcpy, .parameters = box};
  cudaExtent extent = box.extent;
  if (const cudaArray* array = box.dstArray ? box.dstArray : box.srcArray) extent.width *= array->element_bytes();
  if (static_cast<unsigned>(box.kind) > cudaMemcpyDefault) return {cudaErrorInvalidMemcpyDirection};
  if (extent.width * extent.height * extent.depth == 0) return work;
  Box to = box_of(runtime, box.dstArray, box.dstPtr, box.dstPos, extent);
  Box from = box_of(runtime, box.srcArray, box.srcPtr, box.srcPos, extent);
  if (to.rows() > 1 && extent.width > std::min(to.pitch, from.pitch)) return {cudaErrorInvalidPitchValue};
  const bool both = box.kind == cudaMemcpyDeviceToDevice;
  if (!to.fits(runtime.device) || (!to.is_cudas && (both || box.kind == cudaMemcpyHostToDevice)) ||
      !from.fits(runtime.device) || (!from.is_cudas && (both || box.kind == cudaMemcpyDeviceToHost)))
    return {cudaErrorInvalidValue};

  Effect effect{.actor = "a copy", .launch = runtime.latest_launch(), .caller = runtime.caller()};
  if (runtime.checks) {
    from.add_to(effect.footprint, Use::read);
    to.add_to(effect.footprint, Use::written);
    for (Box* side : {&to, &from}) {
      if (for_graph && !side->is_cudas) side->watched = std::make_shared<HostBuffer>(side->start, effect.caller);
    }
  }
  work.run = [to, from, effect](Runtime& later) {
    if (is_gone(later, to, effect, true)) return;
    const bool has_source = !is_gone(later, from, effect, false);
    for (std::size_t row = 0; row < to.rows(); ++row) {
      if (has_source) {
        copy_row(later.device, to, from, row);
      } else {
        later.device.fill(to.row(row), {}, to.extent.width);
      }
    }
    later.note(effect);
  };
  return work;
}

Work fill_work(Runtime& runtime, const cudaMemsetParams& fill) {
  Work work{.type = cudaGraphNodeTypeMemset, .parameters = fill};
  if (fill.elementSize != 1 && fill.elementSize != 2 && fill.elementSize != 4) return {cudaErrorInvalidValue};
  if (fill.width * fill.height == 0) return work;
  const Box to = box_of(runtime, nullptr, {fill.dst, fill.pitch}, {}, {fill.width * fill.elementSize, fill.height, 1});
  if (!to.is_cudas || !to.fits(runtime.device) || (fill.height > 1 && to.extent.width > fill.pitch))
    return {cudaErrorInvalidValue};
  Effect effect{.actor = "a memset", .launch = runtime.latest_launch(), .caller = runtime.caller()};
  if (runtime.checks) to.add_to(effect.footprint, Use::written);
  work.run = [to, fill, effect](Runtime& later) {
    std::vector<std::byte> pattern(fill.elementSize == 1 ? 0 : to.extent.width);
    for (std::size_t i = 0; i < pattern.size(); ++i)
      pattern[i] = static_cast<std::byte>(fill.value >> i % fill.elementSize * 8);
    for (std::size_t row = 0; row < to.rows(); ++row) {
      if (pattern.empty()) {
        later.device.fill(to.row(row), static_cast<std::byte>(fill.value), fill.width);
      } else {
        later.device.write(to.row(row), pattern);
      }
    }
    later.note(effect);
  };
  return work;
}

}  // namespace cushrink::runtime

// cudaMemcpy and cudaMemset in their many forms.

#include <cstring>

#include "emulator/runtime/runtime.h"

using namespace cushrink;
using namespace cushrink::runtime;

namespace {

// As under unified addressing, the pointers decide the direction. `kind` can only be wrong about them.
cudaError_t copy(emulator::Device& device, void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  if (size == 0) return cudaSuccess;
  const bool to_device = device.find(address_of(to)).size != 0;
  const bool from_device = device.find(address_of(from)).size != 0;
  const bool both = kind == cudaMemcpyDeviceToDevice;
  if (!to_device && (!to || both || kind == cudaMemcpyHostToDevice)) return cudaErrorInvalidValue;
  if (!from_device && (!from || both || kind == cudaMemcpyDeviceToHost)) return cudaErrorInvalidValue;
  bool done = true;
  if (to_device && from_device) {
    done = device.copy(address_of(to), address_of(from), size);
  } else if (to_device) {
    done = device.write(address_of(to), {static_cast<const std::byte*>(from), size});
  } else if (from_device) {
    done = device.read(address_of(from), {static_cast<std::byte*>(to), size});
  } else {
    std::memmove(to, from, size);
  }
  return done ? cudaSuccess : cudaErrorInvalidValue;
}

template <typename Body>
cudaError_t call_with_symbol(const void* symbol, Body body) {
  return call([&](Runtime& runtime) {
    const emulator::Allocation variable = runtime.symbol(symbol);
    return variable.size ? body(variable) : cudaErrorInvalidSymbol;
  });
}

// Does `step` for each of `count` rows or layers, up to the first error.
template <typename Step>
cudaError_t for_each(std::size_t count, Step step) {
  cudaError_t error = cudaSuccess;
  for (std::size_t i = 0; i < count && error == cudaSuccess; ++i) error = step(i);
  return error;
}

void* advance(const void* pointer, std::size_t bytes) { return pointer_to(address_of(pointer) + bytes); }

void* layer(const cudaPitchedPtr& memory, const cudaPos& corner, std::size_t z) {
  return advance(memory.ptr, ((corner.z + z) * memory.ysize + corner.y) * memory.pitch + corner.x);
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  return call_when_idle([&](Runtime& runtime) { return copy(runtime.device, to, from, size, kind); });
}

cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t width,
                         std::size_t height, cudaMemcpyKind kind) {
  if (width > to_pitch || width > from_pitch) return fail(cudaErrorInvalidPitchValue);
  return for_each(height, [&](std::size_t y) {
    return cudaMemcpy(advance(to, y * to_pitch), advance(from, y * from_pitch), width, kind);
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* box) {
  return for_each(box->extent.depth, [&](std::size_t z) {
    return cudaMemcpy2D(layer(box->dstPtr, box->dstPos, z), box->dstPtr.pitch, layer(box->srcPtr, box->srcPos, z),
                        box->srcPtr.pitch, box->extent.width, box->extent.height, box->kind);
  });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t size, std::size_t offset,
                               cudaMemcpyKind kind) {
  return call_with_symbol(symbol, [&](emulator::Allocation variable) {
    return cudaMemcpy(pointer_to(variable.address + offset), from, size, kind);
  });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t size, std::size_t offset,
                                 cudaMemcpyKind kind) {
  return call_with_symbol(symbol, [&](emulator::Allocation variable) {
    return cudaMemcpy(to, pointer_to(variable.address + offset), size, kind);
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return call_with_symbol(symbol,
                          [&](emulator::Allocation variable) { return answer(pointer, pointer_to(variable.address)); });
}

cudaError_t cudaGetSymbolSize(std::size_t* size, const void* symbol) {
  return call_with_symbol(symbol, [&](emulator::Allocation variable) { return answer(size, variable.size); });
}

cudaError_t cudaMemset(void* pointer, int value, std::size_t size) {
  return call([&](Runtime& runtime) {
    if (runtime.fault != cudaSuccess || size == 0) return runtime.fault;
    const bool done = runtime.device.fill(address_of(pointer), static_cast<std::byte>(value), size);
    return done ? cudaSuccess : cudaErrorInvalidValue;
  });
}

cudaError_t cudaMemset2D(void* pointer, std::size_t pitch, int value, std::size_t width, std::size_t height) {
  return for_each(height, [&](std::size_t y) { return cudaMemset(advance(pointer, y * pitch), value, width); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr memory, int value, cudaExtent extent) {
  return for_each(extent.depth, [&](std::size_t z) {
    return cudaMemset2D(layer(memory, {}, z), memory.pitch, value, extent.width, extent.height);
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t size, cudaMemcpyKind kind, cudaStream_t) {
  return cudaMemcpy(to, from, size, kind);
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                              std::size_t width, std::size_t height, cudaMemcpyKind kind, cudaStream_t) {
  return cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* box, cudaStream_t) { return cudaMemcpy3D(box); }

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t size, std::size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t) {
  return cudaMemcpyToSymbol(symbol, from, size, offset, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t size, std::size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t) {
  return cudaMemcpyFromSymbol(to, symbol, size, offset, kind);
}

cudaError_t cudaMemsetAsync(void* pointer, int value, std::size_t size, cudaStream_t) {
  return cudaMemset(pointer, value, size);
}

cudaError_t cudaMemset2DAsync(void* pointer, std::size_t pitch, int value, std::size_t width, std::size_t height,
                              cudaStream_t) {
  return cudaMemset2D(pointer, pitch, value, width, height);
}
}

CUSHRINK_PER_THREAD(cudaMemcpy, _ptds)
CUSHRINK_PER_THREAD(cudaMemcpy2D, _ptds)
CUSHRINK_PER_THREAD(cudaMemcpy3D, _ptds)
CUSHRINK_PER_THREAD(cudaMemcpyToSymbol, _ptds)
CUSHRINK_PER_THREAD(cudaMemcpyFromSymbol, _ptds)
CUSHRINK_PER_THREAD(cudaMemset, _ptds)
CUSHRINK_PER_THREAD(cudaMemset2D, _ptds)
CUSHRINK_PER_THREAD(cudaMemset3D, _ptds)
CUSHRINK_PER_THREAD(cudaMemcpyAsync, _ptsz)
CUSHRINK_PER_THREAD(cudaMemcpy2DAsync, _ptsz)
CUSHRINK_PER_THREAD(cudaMemcpy3DAsync, _ptsz)
CUSHRINK_PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz)
CUSHRINK_PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz)
CUSHRINK_PER_THREAD(cudaMemsetAsync, _ptsz)
CUSHRINK_PER_THREAD(cudaMemset2DAsync, _ptsz)

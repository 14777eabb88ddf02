// cudaMemcpy and cudaMemset in their many forms, and when the host waits for them.

#include <boost/preprocessor/arithmetic/inc.hpp>

#include "emulator/runtime/arrays.h"
#include "emulator/runtime/exports.h"
#include "emulator/runtime/streams.h"

using namespace cushrink;
using namespace cushrink::runtime;

namespace {

using Size = std::size_t;
// The stream of an asynchronous form. The other forms use the default stream.
using Async = std::optional<cudaStream_t>;

enum class Home { device, shared_with_host, pageable };

Home home_of(const Runtime& runtime, cudaArray_const_t array, const void* pointer) {
  if (runtime.is_shared_with_host(address_of(pointer))) return Home::shared_with_host;
  return array || runtime.device.find(address_of(pointer)).size != 0 ? Home::device : Home::pageable;
}

// Where CUDA says that the host may wait, it does: no finding must rest on a guess. So it never waits for a copy within
// the device, and for an asynchronous one only if that goes to pageable memory.
cudaError_t copy(const cudaMemcpy3DParms* box, Async async) {
  return call_with_stream(async.value_or(nullptr), [&](Runtime& runtime, CUstream_st& stream) {
    if (!box) return cudaErrorInvalidValue;
    const cudaError_t error = enqueue(runtime, stream, copy_work(runtime, *box, stream.is_captured()));
    if (error != cudaSuccess || (async && stream.is_captured())) return error;
    const Home to = home_of(runtime, box->dstArray, box->dstPtr.ptr);
    const Home from = home_of(runtime, box->srcArray, box->srcPtr.ptr);
    const bool waits = async ? to == Home::pageable || (to != Home::device && box->kind == cudaMemcpyHostToHost)
                             : to != Home::device || from != Home::device;
    if (waits) return wait_for(runtime, stream);
    // The host may use a pageable source again at once.
    if (from == Home::pageable) runtime.order.run_until(stream.clock);
    return runtime.fault;
  });
}

cudaError_t copy_2d(void* to, Size to_pitch, const void* from, Size from_pitch, Size width, Size height,
                    cudaMemcpyKind kind, Async async) {
  if (width > to_pitch || width > from_pitch) return fail(cudaErrorInvalidPitchValue);
  cudaMemcpy3DParms box = flat_box(to, from, width, kind);
  box.dstPtr.pitch = to_pitch;
  box.srcPtr.pitch = from_pitch;
  box.extent.height = height;
  return copy(&box, async);
}

cudaError_t copy_1d(void* to, const void* from, Size size, cudaMemcpyKind kind, Async async) {
  return copy_2d(to, size, from, size, size, 1, kind, async);
}

template <typename Body>
cudaError_t call_with_symbol(const void* symbol, Body body) {
  return call([&](Runtime& runtime) {
    const emulator::Allocation variable = runtime.symbol(symbol);
    return variable.size ? body(variable) : cudaErrorInvalidSymbol;
  });
}

cudaError_t copy_to_symbol(const void* symbol, const void* from, Size size, Size offset, cudaMemcpyKind kind,
                           Async async) {
  return call_with_symbol(symbol, [&](emulator::Allocation variable) {
    if (offset + size > variable.size) return cudaErrorInvalidValue;
    return copy_1d(pointer_to(variable.address + offset), from, size, kind, async);
  });
}

cudaError_t copy_from_symbol(void* to, const void* symbol, Size size, Size offset, cudaMemcpyKind kind, Async async) {
  return call_with_symbol(symbol, [&](emulator::Allocation variable) {
    if (offset + size > variable.size) return cudaErrorInvalidValue;
    return copy_1d(to, pointer_to(variable.address + offset), size, kind, async);
  });
}

void* place_in(cudaArray_const_t array, Size x, Size y) {
  return pointer_to(address_of(array->data) + y * array->row_bytes() + x);
}

cudaError_t copy_2d_to_array(cudaArray_t to, Size x, Size y, const void* from, Size pitch, Size width, Size height,
                             cudaMemcpyKind kind, Async async) {
  if (!to || x + width > to->row_bytes() || y + height > to->rows()) return fail(cudaErrorInvalidValue);
  return copy_2d(place_in(to, x, y), to->row_bytes(), from, pitch, width, height, kind, async);
}

cudaError_t copy_2d_from_array(void* to, Size pitch, cudaArray_const_t from, Size x, Size y, Size width, Size height,
                               cudaMemcpyKind kind, Async async) {
  if (!from || x + width > from->row_bytes() || y + height > from->rows()) return fail(cudaErrorInvalidValue);
  return copy_2d(to, pitch, place_in(from, x, y), from->row_bytes(), width, height, kind, async);
}

cudaError_t copy_to_array(cudaArray_t to, Size x, Size y, const void* from, Size size, cudaMemcpyKind kind,
                          Async async) {
  return to ? copy_1d(place_in(to, x, y), from, size, kind, async) : fail(cudaErrorInvalidValue);
}

cudaError_t copy_from_array(void* to, cudaArray_const_t from, Size x, Size y, Size size, cudaMemcpyKind kind,
                            Async async) {
  return from ? copy_1d(to, place_in(from, x, y), size, kind, async) : fail(cudaErrorInvalidValue);
}

// Even the plain form makes the host wait only for memory that it can reach itself.
cudaError_t fill_2d(void* to, Size pitch, int value, Size width, Size height, Async async) {
  return call_with_stream(async.value_or(nullptr), [&](Runtime& runtime, CUstream_st& stream) {
    const cudaMemsetParams fill{to, pitch, static_cast<unsigned>(value), 1, width, height};
    const cudaError_t error = enqueue(runtime, stream, fill_work(runtime, fill));
    return error == cudaSuccess && !async && runtime.is_shared_with_host(address_of(to)) ? wait_for(runtime, stream)
                                                                                         : error;
  });
}

cudaError_t fill_1d(void* to, int value, Size size, Async async) { return fill_2d(to, size, value, size, 1, async); }

cudaError_t fill_3d(cudaPitchedPtr to, int value, cudaExtent extent, Async async) {
  cudaError_t error = cudaSuccess;
  for (Size z = 0; z < extent.depth && error == cudaSuccess; ++z) {
    void* const layer = pointer_to(address_of(to.ptr) + z * to.ysize * to.pitch);
    error = fill_2d(layer, to.pitch, value, extent.width, extent.height, async);
  }
  return error;
}

}  // namespace

extern "C" {

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return call_with_symbol(symbol,
                          [&](emulator::Allocation variable) { return answer(pointer, pointer_to(variable.address)); });
}

cudaError_t cudaGetSymbolSize(Size* size, const void* symbol) {
  return call_with_symbol(symbol, [&](emulator::Allocation variable) { return answer(size, variable.size); });
}
}

// NOLINTBEGIN(bugprone-macro-parentheses)

// The plain and the asynchronous form of a function, each also for the per-thread default stream.
#define FOUR_FORMS(name, function, arity)                                                                    \
  static cudaError_t plain_##name(BOOST_PP_ENUM(arity, CUSHRINK_PARAMETER, function)) {                      \
    return function(BOOST_PP_ENUM_PARAMS(arity, p), std::nullopt);                                           \
  }                                                                                                          \
  static cudaError_t async_##name(BOOST_PP_ENUM(arity, CUSHRINK_PARAMETER, function), cudaStream_t stream) { \
    return function(BOOST_PP_ENUM_PARAMS(arity, p), stream);                                                 \
  }                                                                                                          \
  CUSHRINK_EXPORT(name, plain_##name, arity)                                                                 \
  CUSHRINK_EXPORT_PER_THREAD(name##_ptds, plain_##name, arity)                                               \
  CUSHRINK_EXPORT_BOTH(name##Async, async_##name, BOOST_PP_INC(arity))

FOUR_FORMS(cudaMemcpy, copy_1d, 4)
FOUR_FORMS(cudaMemcpy2D, copy_2d, 7)
FOUR_FORMS(cudaMemcpy3D, copy, 1)
FOUR_FORMS(cudaMemcpyToSymbol, copy_to_symbol, 5)
FOUR_FORMS(cudaMemcpyFromSymbol, copy_from_symbol, 5)
FOUR_FORMS(cudaMemcpyToArray, copy_to_array, 6)
FOUR_FORMS(cudaMemcpyFromArray, copy_from_array, 6)
FOUR_FORMS(cudaMemcpy2DToArray, copy_2d_to_array, 8)
FOUR_FORMS(cudaMemcpy2DFromArray, copy_2d_from_array, 8)
FOUR_FORMS(cudaMemset, fill_1d, 3)
FOUR_FORMS(cudaMemset2D, fill_2d, 5)
FOUR_FORMS(cudaMemset3D, fill_3d, 3)

// NOLINTEND(bugprone-macro-parentheses)

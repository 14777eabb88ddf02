// Arrays, and the texture and surface objects that kernels reach them through.

#include "emulator/runtime/arrays.h"
#include "emulator/texture.h"

using namespace cushrink;
using namespace cushrink::runtime;
using emulator::Texture;

namespace {

bool is_valid(const cudaChannelFormatDesc& format) {
  const auto fits = [&](int bits) { return bits == 0 || bits == format.x; };
  return (format.x == 8 || format.x == 16 || format.x == 32) && fits(format.y) && fits(format.z) && fits(format.w) &&
         (format.z != 0) == (format.w != 0);
}

// Any resource, as the array that would hold the same texels.
std::optional<cudaArray> shape_of(const cudaResourceDesc& resource) {
  const auto& linear = resource.res.linear;
  const auto& pitched = resource.res.pitch2D;
  if (resource.resType == cudaResourceTypeArray && resource.res.array.array) return *resource.res.array.array;
  if (resource.resType == cudaResourceTypePitch2D)
    return {{pitched.devPtr, pitched.desc, {pitched.width, pitched.height}}};
  if (resource.resType != cudaResourceTypeLinear || !is_valid(linear.desc)) return {};
  cudaArray row{linear.devPtr, linear.desc};
  row.extent.width = linear.sizeInBytes / row.element_bytes();
  return row;
}

void require_plain(const cudaChannelFormatDesc& format) {
  if (format.f > cudaChannelFormatKindNone) needs_gpu("uses a packed, normalised or compressed texture format");
}

// Without `sampling` it is a surface.
cudaError_t create_object(unsigned long long* object, const cudaResourceDesc* resource,
                          const cudaTextureDesc* sampling) {
  return call([&](Runtime& runtime) {
    const std::optional<cudaArray> shape = object && resource ? shape_of(*resource) : std::nullopt;
    if (!shape) return cudaErrorInvalidValue;
    require_plain(shape->format);
    if (!is_valid(shape->format)) return cudaErrorInvalidChannelDescriptor;
    const auto narrow = [](std::size_t size) { return static_cast<std::uint32_t>(size); };
    Texture texture{.data = address_of(shape->data),
                    .row_bytes = resource->resType == cudaResourceTypePitch2D ? resource->res.pitch2D.pitchInBytes
                                                                              : shape->row_bytes(),
                    .extent = {narrow(shape->extent.width), narrow(shape->rows()), narrow(shape->layers())},
                    .channel = static_cast<Texture::Channel>(shape->format.f),
                    .channel_bits = static_cast<std::uint8_t>(shape->format.x),
                    .channels = static_cast<std::uint8_t>(shape->element_bytes() * 8 / shape->format.x)};
    if (sampling) {
      const bool is_linear = resource->resType == cudaResourceTypeLinear;
      if (sampling->sRGB) needs_gpu("reads a texture as sRGB");
      for (int axis = 0; axis < 3; ++axis)
        texture.addressing[axis] =
            static_cast<Texture::Addressing>(is_linear ? cudaAddressModeBorder : sampling->addressMode[axis]);
      texture.filters = !is_linear && sampling->filterMode == cudaFilterModeLinear;
      texture.normalised_coordinates = !is_linear && sampling->normalizedCoords != 0;
      texture.normalised_values = sampling->readMode == cudaReadModeNormalizedFloat;
      if (!is_linear) std::ranges::copy(sampling->borderColor, texture.border.begin());
      if (texture.filters && texture.channel != Texture::Channel::floating && !texture.normalised_values)
        return cudaErrorInvalidFilterSetting;
    }
    void* place = nullptr;
    if (const cudaError_t error = runtime.allocate(&place, sizeof texture, {})) return error;
    runtime.device.write(address_of(place), std::as_bytes(std::span(&texture, 1)));
    return answer(object, address_of(place));
  });
}

// Work that is under way may still use it.
cudaError_t destroy_object(unsigned long long object) {
  return call([&](Runtime& runtime) {
    runtime.order.run_until(runtime.order.outstanding());
    return object == 0 || (runtime.memory.erase(object) != 0 && runtime.device.free(object)) ? cudaSuccess
                                                                                             : cudaErrorInvalidValue;
  });
}

}  // namespace

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* result, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
  if (!result || !format || extent.width == 0) return fail(cudaErrorInvalidValue);
  require_plain(*format);
  if (!is_valid(*format)) return fail(cudaErrorInvalidChannelDescriptor);
  cudaArray array{nullptr, *format, extent, flags};
  const cudaError_t error = cudaMalloc(&array.data, array.row_bytes() * array.rows() * array.layers());
  return error != cudaSuccess ? error : answer(result, new cudaArray(array));
}

cudaError_t cudaMallocArray(cudaArray_t* result, const cudaChannelFormatDesc* format, std::size_t width,
                            std::size_t height, unsigned flags) {
  return cudaMalloc3DArray(result, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  const cudaError_t error = cudaFree(array ? array->data : nullptr);
  if (error == cudaSuccess) delete array;
  return error;
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
  if (!array) return fail(cudaErrorInvalidResourceHandle);
  if (format) *format = array->format;
  if (extent) *extent = array->extent;
  if (flags) *flags = array->flags;
  return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return array ? answer(format, array->format) : fail(cudaErrorInvalidResourceHandle);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  if (view) needs_gpu("makes a texture with a resource view");
  return create_object(object, sampling ? resource : nullptr, sampling);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* object, const cudaResourceDesc* resource) {
  return create_object(object, resource, nullptr);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) { return destroy_object(object); }
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) { return destroy_object(object); }
}

#include "gpu_run.h"

#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>

namespace cushrink::testing {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

class TextureObject {
 public:
  explicit TextureObject(const TextureInput& input) : is_surface_(input.flags.contains("surface")) {
    const emulator::Texture& texture = input.texture;
    const auto bits = [&](int channel) { return channel < texture.channels ? texture.channel_bits : 0; };
    const cudaChannelFormatDesc format{bits(0), bits(1), bits(2), bits(3),
                                       static_cast<cudaChannelFormatKind>(texture.channel)};
    const cudaResourceDesc resource =
        input.flags.contains("buffer") ? fill_buffer(input, format) : fill_array(input, format);
    cudaTextureDesc sampling{.filterMode = static_cast<cudaTextureFilterMode>(texture.filters),
                             .readMode = static_cast<cudaTextureReadMode>(texture.normalised_values),
                             .normalizedCoords = texture.normalised_coordinates};
    for (int i = 0; i < 3; ++i) sampling.addressMode[i] = static_cast<cudaTextureAddressMode>(texture.addressing[i]);
    for (int i = 0; i < 4; ++i) sampling.borderColor[i] = texture.border[i];
    check(is_surface_ ? cudaCreateSurfaceObject(&object, &resource)
                      : cudaCreateTextureObject(&object, &resource, &sampling, nullptr));
  }
  TextureObject(const TextureObject&) = delete;
  TextureObject& operator=(const TextureObject&) = delete;
  ~TextureObject() {
    (is_surface_ ? cudaDestroySurfaceObject : cudaDestroyTextureObject)(object);
    cudaFreeArray(array_);
    cudaFree(buffer_);
  }

  cudaTextureObject_t object = 0;

 private:
  cudaResourceDesc fill_buffer(const TextureInput& input, const cudaChannelFormatDesc& format) {
    check(cudaMalloc(&buffer_, input.texels.size()));
    check(cudaMemcpy(buffer_, input.texels.data(), input.texels.size(), cudaMemcpyHostToDevice));
    return {.resType = cudaResourceTypeLinear, .res = {.linear = {buffer_, format, input.texels.size()}}};
  }

  cudaResourceDesc fill_array(const TextureInput& input, const cudaChannelFormatDesc& format) {
    const auto flag = [&](const char* name, unsigned value) { return input.flags.contains(name) ? value : 0; };
    check(cudaMalloc3DArray(&array_, &format, {input.extent[0], input.extent[1], input.extent[2]},
                            flag("layered", cudaArrayLayered) | flag("cube", cudaArrayCubemap) |
                                flag("gather", cudaArrayTextureGather) | flag("surface", cudaArraySurfaceLoadStore)));
    const auto [width, height, depth] = input.texture.extent;
    std::string texels = input.texels;
    const cudaMemcpy3DParms copy{.srcPtr = {texels.data(), input.texture.row_bytes, width, height},
                                 .dstArray = array_,
                                 .extent = {width, height, depth},
                                 .kind = cudaMemcpyHostToDevice};
    check(cudaMemcpy3D(&copy));
    return {.resType = cudaResourceTypeArray, .res = {.array = {array_}}};
  }

  bool is_surface_;
  cudaArray_t array_ = nullptr;
  void* buffer_ = nullptr;
};

}  // namespace

Words run_on_gpu(const Experiment& experiment) {
  Words output(experiment.output_words);
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  void* in = nullptr;
  void* out = nullptr;
  const auto texture = experiment.texture ? std::make_unique<TextureObject>(*experiment.texture) : nullptr;
  void* arguments[] = {&in, &out, texture ? &texture->object : nullptr};
  check(cudaLibraryLoadData(&library, experiment.image.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  check(cudaLibraryGetKernel(&kernel, library, experiment.kernel.c_str()));
  check(cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        static_cast<int>(experiment.shared_bytes), 0));
  check(cudaMalloc(&in, 8 * experiment.input.size()));
  check(cudaMalloc(&out, 8 * output.size()));
  check(cudaMemcpy(in, experiment.input.data(), 8 * experiment.input.size(), cudaMemcpyHostToDevice));
  check(cudaMemset(out, 0, 8 * output.size()));
  check(cudaLaunchKernel(kernel, experiment.blocks, experiment.threads, arguments, experiment.shared_bytes, nullptr));
  check(cudaMemcpy(output.data(), out, 8 * output.size(), cudaMemcpyDeviceToHost));
  check(cudaFree(in));
  check(cudaFree(out));
  check(cudaLibraryUnload(library));
  return output;
}

}  // namespace cushrink::testing

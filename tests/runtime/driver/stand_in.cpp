// The driver of a machine with two GPUs, as its manual describes the calls. The first is in exclusive-process mode, and
// the second is of an architecture that no toolkit knows.

#include <cuda.h>

#include <cstdio>

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) { return *count = 2, CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return *version = 19000, CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return *device = ordinal, CUDA_SUCCESS; }

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  std::snprintf(name, size, "Model %d", device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  *value = 0;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) *value = device == 0 ? 9 : 30;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE && device == 0) *value = CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
  return CUDA_SUCCESS;
}

// Names the driver and the runtime's IPC, but calls them only when it is asked to.
#include <cuda.h>

#include <cstdio>
#include <string>

#ifdef WITH_CUBLAS
#include <cublas_v2.h>
#endif

__global__ void greet() { printf("hello\n"); }

int main(int count, char** words) {
  const std::string wanted = count > 1 ? words[1] : "";
  CUmodule module;
  cudaIpcMemHandle_t handle;
  if (wanted == "driver") cuModuleLoad(&module, "none");       // [driver]
  if (wanted == "runtime") cudaIpcGetMemHandle(&handle, words);  // [runtime]
#ifdef WITH_CUBLAS
  cublasHandle_t blas;
  if (wanted == "cublas") cublasCreate(&blas);  // [cublas]
#endif
  greet<<<1, 1>>>();
}

// The calls that nvcc's generated code makes before `main`, and around each <<<>>>.

#include <utility>

#include "emulator/runtime/work.h"

using namespace cushrink::runtime;

namespace {

struct CallConfiguration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
  HostStack caller;
};

// A stack, because a launch's arguments may launch kernels themselves.
std::vector<CallConfiguration>& configurations() {
  thread_local auto* const stack = new std::vector<CallConfiguration>;
  return *stack;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.
extern "C" {

void** __cudaRegisterFatBinary(void* binary) { return static_cast<void**>(binary); }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }

void __cudaRegisterFunction(void**, const char* host_function, char*, const char* name, int, uint3*, uint3*, dim3*,
                            dim3*, int*) {
  device_names()[host_function] = name;
}

void __cudaRegisterVar(void**, char* host_variable, char*, const char* name, int, std::size_t, int, int) {
  device_names()[host_variable] = name;
}

void __cudaRegisterManagedVar(void**, void** host_pointer, char*, const char* name, int, std::size_t, int, int) {
  const cushrink::emulator::Address address = instance().variable(name).address;
  *host_pointer = pointer_to(address);
  device_names()[*host_pointer] = name;
  instance().memory[address] = {cudaMemoryTypeManaged};
}

// A kernel's handle is the address of its stub.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host_function) {
  return answer(kernel, const_cast<void*>(host_function));
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* host_function) {
  return __cudaGetKernel(kernel, host_function);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
  configurations().push_back({grid, block, shared_bytes, stream, instance().caller()});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, void* stream) {
  if (configurations().empty()) return fail(cudaErrorMissingConfiguration);
  CallConfiguration top = std::move(configurations().back());
  configurations().pop_back();
  chevrons_caller() = std::move(top.caller);
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  return answer(static_cast<cudaStream_t*>(stream), top.stream);
}
}
// NOLINTEND(bugprone-reserved-identifier)

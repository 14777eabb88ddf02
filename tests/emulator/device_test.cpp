#include <gtest/gtest.h>

#include <array>

#include "edge_values.h"
#include "emulator/resources.h"
#include "kernel_run.h"

namespace cushrink::testing {
namespace {

using namespace emulator;

LaunchResult launch(Device& device, const std::string& ptx, Address p, LaunchRequest request = {}) {
  const auto module = std::make_shared<const Module>(ptx);
  device.load(module);
  const auto parameters = std::as_bytes(std::span(&p, 1));
  request.kernel = "k";
  request.parameters.assign(parameters.begin(), parameters.end());
  return device.launch(*module, request);
}

std::string refusal_of(const std::string& ptx) {
  try {
    run_ptx(ptx, threads(1));
  } catch (const Unsupported& error) {
    return error.what();
  }
  return "";
}

TEST(Module, DescribesKernelsAndVariables) {
  const Module module(compile(R"(struct S { double d; char c; }; __constant__ int table[5]; __shared__ int common[3];
      __device__ int f() { __shared__ short own[2]; return own[0] + common[0] + table[0]; }
      extern "C" __global__ void __launch_bounds__(96) k(char c, S s, int* p) { *p = f(); }
      extern "C" __global__ void other() {})",
                              Build::debug)
                          .ptx);
  ASSERT_EQ(module.kernels().size(), 2);
  const Kernel& kernel = module.kernels()[0];
  EXPECT_EQ(kernel.max_threads, 96);
  EXPECT_EQ(kernel.static_shared_bytes, 16);
  EXPECT_EQ(module.kernels()[1].static_shared_bytes, 0);
  ASSERT_EQ(kernel.parameters.size(), 3);
  EXPECT_EQ(kernel.parameters[1].offset, 8);
  EXPECT_EQ(kernel.parameters[2].offset, 24);
  ASSERT_EQ(module.variables().size(), 1);
  EXPECT_EQ(module.variables()[0].size, 20);
  EXPECT_TRUE(module.variables()[0].constant);
}

TEST(Module, RefusesWhatItDoesNotKnowOnlyWhenItIsReached) {
  EXPECT_EQ(refusal_of(ptx_kernel(".loc 1 12 3\nfrobnicate.u32 r0, r1;")),
            "the emulator cannot run `frobnicate.u32` on line 8 of the PTX: the instruction is unknown, at test.cu:12");
  EXPECT_NE(refusal_of(ptx_kernel("add.new.u32 r0, 1, 2;")).find("the modifier .new is unknown"), std::string::npos);
  EXPECT_NE(refusal_of(ptx_kernel("call f;", ".extern .func f();")).find("external function `f`"), std::string::npos);
  EXPECT_EQ(refusal_of(ptx_kernel("ret; frobnicate.u32 r0, r1;")), "");
  EXPECT_THROW(Module("int main() {}"), Unsupported);
}

TEST(Module, MangledPtxIsRunOrRefused) {
  const std::string original = compile(R"(__device__ int f(int* a, int n) { return n ? a[n % 4] + f(a, n - 1) : 0; }
      extern "C" __global__ void k(int* p) { __shared__ int s[40]; int a[4] = {}; s[threadIdx.x] = f(a, threadIdx.x % 5);
        __syncthreads(); atomicAdd(p, __shfl_down_sync(~0u, s[3], 1) / 2.5f); if (!threadIdx.x) printf("%d", s[1]); })",
                                       Build::release)
                                   .ptx;
  int ran = 0;
  int refused = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    std::string ptx = original;
    const std::uint64_t noise = scramble(seed);
    const std::size_t length = noise % 2 == 0 ? 1 : noise / 2 % 24;
    ptx.replace(scramble(noise) % ptx.size(), length, original.substr(scramble(~noise) % original.size(), length));
    try {
      run_ptx(ptx, {.block = {40}, .budget = 3000});
      ++ran;
    } catch (const Unsupported&) {
      ++refused;
    }
  }
  EXPECT_GT(ran, 100);
  EXPECT_GT(refused, 100);
}

TEST(Device, KeepsAllocationsApartAndWithinItsCapacity) {
  Device device(false, 1 << 20);
  const Address first = device.allocate(100);
  EXPECT_EQ(first % 256, 0);
  EXPECT_EQ(device.find(first + 99).address, first);
  EXPECT_EQ(device.find(first + 100).size, 0);
  EXPECT_FALSE(device.fill(first + 1, std::byte{1}, 100));
  EXPECT_EQ(device.allocate(1 << 20), 0);
  EXPECT_FALSE(device.free(first + 4));
  EXPECT_TRUE(device.free(first));
  EXPECT_FALSE(device.free(first));
  EXPECT_NE(device.allocate(1 << 20), 0);
}

TEST(Device, KernelsReachHostMemory) {
  Device device(true);
  int mapped = 4;
  device.map_host(&mapped, sizeof mapped);
  const std::string ptx = ptx_kernel("red.add.u32 [p], 3;");
  const Address managed = device.allocate(4, Device::Memory::shared_with_host);
  EXPECT_TRUE(launch(device, ptx, reinterpret_cast<Address>(&mapped)).findings.empty());
  EXPECT_TRUE(launch(device, ptx, managed).findings.empty());
  EXPECT_EQ(mapped, 7);
  EXPECT_EQ(*std::bit_cast<int*>(managed), 3);
}

TEST(Device, ACopyOfUninitialisedMemoryIsUninitialised) {
  Device device(true);
  const Address p = device.allocate(8);
  const std::string ptx = ptx_kernel("ld.u32 r0, [p]; st.u32 [p+4], r0;");
  device.fill(p, std::byte{1}, 8);
  EXPECT_TRUE(launch(device, ptx, p).findings.empty());
  device.copy(p, device.allocate(4), 4);
  EXPECT_EQ(launch(device, ptx, p).findings.size(), 1);
}

TEST(Device, KnowsWhichInputsWereRead) {
  Device device(true);
  const Address p = device.allocate(4);
  device.fill(p, std::byte{1}, 4);
  launch(device, ptx_kernel("st.u8 [p+3], 0; ld.u16 r0, [p+2]; ld.u8 r0, [p]; st.u8 [p], 0;"), p);
  EXPECT_EQ(device.inputs_read(p), (std::vector<bool>{true, false, true, false}));
}

TEST(Device, LaunchesAreOrderedAndOnlyTheCheckerFinds) {
  const std::string ptx = ptx_kernel("st.u32 [p], 1;");
  Device unchecked(false);
  EXPECT_TRUE(launch(unchecked, ptx, unchecked.allocate(4), {.block = {2}}).findings.empty());
  Device device(true);
  const Address p = device.allocate(4);
  launch(device, ptx, p, {.grid = {2}});
  EXPECT_TRUE(launch(device, ptx, p).findings.empty());
}

TEST(Device, HostFunctionsUseTheCallersMemory) {
  Device device(true);
  const Address p = device.allocate(8);
  LaunchRequest request{.block = {2}};
  request.host_functions["upload"] = [&](std::span<const std::uint64_t> arguments) {
    const Address copy = device.allocate(arguments[1]);
    EXPECT_TRUE(device.copy(copy, arguments[0], arguments[1]));
    EXPECT_TRUE(device.fill(arguments[0], std::byte{0}, 4));
    EXPECT_FALSE(device.fill(arguments[0], std::byte{0}, 4000));
    return copy;
  };
  const std::string ptx = compile(R"(extern "C" __device__ int* upload(int*, int);
      extern "C" __global__ void k(int* p) { int a[3] = {5, 6 + (int)threadIdx.x, 7}; int* q = upload(a, 12);
        p[threadIdx.x] = 100 * a[0] + 10 * q[0] + q[1]; })",
                                  Build::debug)
                              .ptx;
  EXPECT_TRUE(launch(device, ptx, p, request).findings.empty());
  std::array<int, 2> results{};
  device.read(p, std::as_writable_bytes(std::span(results)));
  EXPECT_EQ(results, (std::array{56, 57}));
}

TEST(Resources, AreReadFromPtxas) {
  const Resources resources = parse_resources(R"(ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function '_Z1kPi' for 'sm_90'
ptxas info    : Function properties for _Z1kPi
    16 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 72 registers, used 0 barriers, 56 bytes cumulative stack size
ptxas info    : Function properties for _Z1fi
ptxas         .     40 bytes stack frame, 36 bytes spill stores, 36 bytes spill loads
)");
  EXPECT_EQ(resources.registers, (std::map<std::string, int>{{"_Z1kPi", 72}}));
  EXPECT_EQ(resources.frame_bytes, (std::map<std::string, std::size_t>{{"_Z1kPi", 16}, {"_Z1fi", 40}}));
}

TEST(Resources, LimitALaunch) {
  EXPECT_EQ(launch_error({}, 64, {}, {1024}, 48 << 10), 0);
  EXPECT_EQ(launch_error({}, 65, {}, {1024}, 0), 701);
  EXPECT_EQ(launch_error({}, 0, {}, {2048}, 0), 1);
  EXPECT_EQ(launch_error({}, 0, {0}, {}, 0), 1);
  EXPECT_EQ(launch_error({}, 0, {1, 70000}, {}, 0), 1);
  EXPECT_EQ(launch_error({.static_shared_bytes = 4}, 0, {}, {}, 48 << 10), 1);
  EXPECT_EQ(launch_error({.max_threads = 64}, 0, {}, {128}, 0), 1);
}

}  // namespace
}  // namespace cushrink::testing

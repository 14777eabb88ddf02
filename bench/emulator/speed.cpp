// Measures the emulator in CPU time, and fails if it misses its targets.

#include <fmt/format.h>
#include <sys/resource.h>

#include <array>
#include <ctime>

#include "compile.h"
#include "emulator/device.h"

namespace {

using namespace cushrink::emulator;
using namespace cushrink::testing;

constexpr double target_unchecked = 200e6;
constexpr double target_checked = 40e6;
constexpr double target_product_seconds = 2;
constexpr std::size_t buffer_bytes = 1 << 20;

constexpr const char* source = R"(
extern "C" __global__ void tiles(const float* in, float* out) {
  __shared__ float a[16][16], b[16][16];
  const int x = threadIdx.x % 16, y = threadIdx.x / 16, column = blockIdx.x % 8 * 16 + x, row = blockIdx.x / 8 * 16 + y;
  float sum = 0;
  for (int k = 0; k < 128; k += 16) {
    a[y][x] = in[row * 128 + k + x];
    b[y][x] = in[(k + y) * 128 + column];
    __syncthreads();
    for (int i = 0; i < 16; i++) sum += a[y][i] * b[i][x];
    __syncthreads();
  }
  out[row * 128 + column] = sum;
}

extern "C" __global__ void stencil(const float* in, float* out) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x + 1; i < 262143; i += gridDim.x * blockDim.x)
    out[i] = 0.25f * in[i - 1] + 0.5f * in[i] + 0.25f * in[i + 1];
}

extern "C" __global__ void hashes(const unsigned* in, unsigned* out) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned x = in[id] + id;
  for (int i = 0; i < 100; i++) x = (x ^ x >> 15) * 0x2c1b3c6du + i;
  out[id] = x;
}

extern "C" __global__ void divergent(const unsigned* in, unsigned* out) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned n = id + 1, steps = 0;
  for (; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
  out[id] = steps;
}

struct Vector {
  float x, y, z;
  __device__ Vector operator+(Vector o) const { return {x + o.x, y + o.y, z + o.z}; }
  __device__ Vector operator*(float s) const { return {x * s, y * s, z * s}; }
  __device__ float dot(const Vector& o) const { return x * o.x + y * o.y + z * o.z; }
};
extern "C" __global__ void calls(const float* in, float* out) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  Vector p{in[id], 1, 2}, v{0, 1, 0};
  for (int i = 0; i < 20; i++) p = p + (v = v + p * (-0.1f / (1 + p.dot(p)))) * 0.1f;
  out[id] = p.dot(v);
})";

// Each warp computes a 16 by 16 tile of a product of two 256 by 256 matrices of halves.
constexpr const char* product_source = R"(
#include <mma.h>
using namespace nvcuda::wmma;
extern "C" __global__ void product(const half* in, float* out) {
  const int row = blockIdx.x * 16, column = threadIdx.x / 32 * 16;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(c, 0);
  for (int k = 0; k < 256; k += 16) {
    load_matrix_sync(a, in + row * 256 + k, 256);
    load_matrix_sync(b, in + (256 + k) * 256 + column, 256);
    mma_sync(c, a, b, c);
  }
  store_matrix_sync(out + row * 256 + column, c, 256, mem_row_major);
})";

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// All that judging a candidate takes: a new device, parsing, decoding and the launch.
LaunchResult run(const std::string& ptx, LaunchRequest request, bool check, std::size_t bytes) {
  Device device(check);
  const auto module = std::make_shared<const Module>(ptx);
  device.load(module);
  const std::array pointers{device.allocate(bytes), device.allocate(bytes)};
  device.fill(pointers[0], std::byte{0x3c}, std::min(bytes, buffer_bytes));
  const auto parameters = std::as_bytes(std::span(pointers));
  request.parameters.assign(parameters.begin(), parameters.end());
  LaunchResult result = device.launch(*module, request);
  if (result.status != Status::success || !result.findings.empty())
    throw std::runtime_error(request.kernel + " failed");
  return result;
}

// The best of three.
double instructions_a_second(const std::string& ptx, const std::string& kernel, bool check) {
  double best = 0;
  for (int i = 0; i < 3; ++i) {
    const double start = cpu_seconds();
    const auto instructions =
        static_cast<double>(run(ptx, {kernel, {64}, {256}}, check, buffer_bytes).thread_instructions);
    best = std::max(best, instructions / (cpu_seconds() - start));
  }
  return best;
}

long peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss >> 10;
}

}  // namespace

int main() {
  const std::string debug = compile(source, Build::debug).ptx;
  const std::string release = compile(source, Build::release).ptx;

  const long before = peak_mebibytes();
  run(debug, {"hashes", {64}, {256}}, true, std::size_t{3} << 30);
  const long growth = peak_mebibytes() - before;
  fmt::print("checking a kernel that touches 1 MiB of 6 GiB raises the peak memory by {} MiB\n", growth);

  constexpr int repeats = 200;
  const double start = cpu_seconds();
  for (int i = 0; i < repeats; ++i) run(debug, {"calls"}, true, 256);
  fmt::print("a new device, {} KB of PTX and one checked thread take {:.2f} ms\n\n", debug.size() / 1000,
             1000 * (cpu_seconds() - start) / repeats);

  const std::string product = compile(product_source, Build::release).ptx;
  const double product_start = cpu_seconds();
  run(product, {"product", {16}, {512}}, true, buffer_bytes);
  const double product_seconds = cpu_seconds() - product_start;
  fmt::print("a checked 256x256x256 product on tensor cores takes {:.2f} s\n\n", product_seconds);

  bool met = growth < 64 && product_seconds < target_product_seconds;
  fmt::print("million thread-instructions a second\n{:<10} {:<8} {:>9} {:>9}\n", "kernel", "build", "unchecked",
             "checked");
  for (const char* kernel : {"tiles", "stencil", "hashes", "divergent", "calls"}) {
    for (const std::string* ptx : {&debug, &release}) {
      const double unchecked = instructions_a_second(*ptx, kernel, false);
      const double checked = instructions_a_second(*ptx, kernel, true);
      fmt::print("{:<10} {:<8} {:>9.0f} {:>9.0f}\n", kernel, ptx == &debug ? "debug" : "release", unchecked / 1e6,
                 checked / 1e6);
      met &= unchecked >= target_unchecked && checked >= target_checked;
    }
  }
  return met ? 0 : 1;
}

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "launch/fast_path.h"
#include "oracle/launch/bytes.h"
#include "oracle/launch/isolate/column.h"
#include "oracle/launch/isolate/front_parts.h"
#include "oracle/launch/isolate/strip_includes.h"
#include "oracle/launch/isolate/write_candidate.h"
#include "oracle/subjects/investigation.h"
#include "oracle/toolchain/nvrtc_options.h"
#include "source/slice.h"

namespace cushrink::launch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* wrong_in_release = R"(#include <cstdio>
#include <vector>
__device__ int wrong(int x) {
#ifdef __CUDACC_DEBUG__
  return x;
#else
  return x == 77 ? 0 : x;
#endif
}
)";

Start isolate(const Examination& examination) {
  const Case investigated = investigate(examination);
  return investigated.launch ? start_with_launch(*investigated.launch, investigated.fault, examination.source)
                             : Start{.notes = {fmt::format("{}", fmt::join(investigated.examination.notes, " "))}};
}

Start isolated(const std::string& text) {
  return isolate(examine(Source(wrong_in_release + text, "user.cu"), settings_for(DeviceChoice::emulator)));
}

TEST(Isolate, FindsTheLaunchTheThreadAndTheValue) {
  const Start start = isolated(R"(
__global__ void fill(int *data) { data[blockIdx.x * blockDim.x + threadIdx.x] = blockIdx.x * blockDim.x + threadIdx.x; }
__global__ void copy(const int *in, int *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = wrong(in[i]);
}
int main() {
  int *in, *out;
  cudaMallocManaged(&in, 512);
  cudaMallocManaged(&out, 512);
  fill<<<4, 32>>>(in);
  copy<<<4, 32>>>(in, out);
  cudaDeviceSynchronize();
  printf("%d\n", out[77]);
})");
  ASSERT_TRUE(start.subject) << start.notes.front();
  const std::string& text = start.source.text();
  EXPECT_THAT(text, Not(HasSubstr("threadIdx")));
  EXPECT_THAT(text, HasSubstr("cudaMallocManaged(&in, 78 * sizeof *in);"));
  EXPECT_THAT(text, HasSubstr("\nin[77] = 77;\ncopy<<<1, 1>>>(in, out);"));
  EXPECT_THAT(text, Not(HasSubstr("fill")));
  EXPECT_THAT(text, Not(HasSubstr("#include")));
}

TEST(Isolate, CarriesPointersInStructsAndVariables) {
  const Start start = isolated(R"(
struct Rows { int *first; int width; };
class Hidden {
  int *out_;
 public:
  Hidden(int *out) : out_(out) {}
  __device__ int &at() { return *out_; }
};
__constant__ int weights[3];
__device__ int *extra;
__global__ void sum(const Rows *rows, Hidden result) {
  result.at() = wrong(rows->first[rows->width] * weights[1] * (*extra == 5));
}
int main() {
  int *data;
  Rows *rows;
  cudaMallocManaged(&data, 64);
  cudaMallocManaged(&rows, sizeof *rows);
  *rows = {data + 1, 2};
  data[3] = 7;
  data[5] = 5;
  int values[3] = {1, 11, 2}, *fifth = data + 5;
  cudaMemcpyToSymbol(weights, values, sizeof values);
  cudaMemcpyToSymbol(extra, &fifth, sizeof fifth);
  sum<<<1, 1>>>(rows, Hidden(data));
  cudaDeviceSynchronize();
  printf("%d\n", *data);
})");
  ASSERT_TRUE(start.subject) << start.notes.front();
  EXPECT_THAT(start.source.text(), HasSubstr("weights[3] = {0, 11};"));
  EXPECT_THAT(start.source.text(), HasSubstr("rows[0].width = 2;"));
  const Examination again =
      examine(start.subject->reproducer_of(start.source).source, settings_for(DeviceChoice::emulator));
  EXPECT_THAT(again.debug.output, HasSubstr("= 77\n"));
  EXPECT_THAT(again.release.output, HasSubstr("= 0\n"));
}

TEST(Isolate, FindsAFaultBeyondTheFrontOfLargeBuffers) {
  const Start start = isolated(R"(
__global__ void copy(const int *in, int *out, int n) {
  int i = n - 1 - threadIdx.x;
  out[threadIdx.x] = wrong(in[i]);
}
int main() {
  const int n = 5 << 18;
  int *in, *out;
  cudaMallocManaged(&in, 4 * n);
  cudaMallocManaged(&out, 8);
  memset(in, 0, 4 * n);
  in[n - 1] = 77;
  copy<<<1, 2>>>(in, out, n);
  cudaDeviceSynchronize();
  printf("%d\n", *out);
})");
  ASSERT_TRUE(start.subject) << start.notes.front();
  EXPECT_THAT(start.source.text(), HasSubstr("in[1310719] = 77;"));
}

TEST(Isolate, TakesOnlyWhatTheArgumentsPointToFromAPool) {
  const Start start = isolated(R"(
__global__ void copy(const int *in, int *out) { out[blockIdx.x] = wrong(in[blockIdx.x]); }
int main() {
  int *pool;
  cudaMallocManaged(&pool, 8 << 20);
  memset(pool, 0, 8 << 20);
  pool[700000] = 77;
  copy<<<64, 1>>>(pool + 700000, pool + 1500000);
  cudaDeviceSynchronize();
  printf("%d\n", pool[1500000]);
})");
  ASSERT_TRUE(start.subject) << start.notes.front();
  EXPECT_THAT(start.source.text(), HasSubstr("\nin[0] = 77;\ncopy<<<1, 1>>>(in, out);"));
}

TEST(Isolate, KeepsAFunctionThatOnlyTheDebugBuildCalls) {
  Settings settings = settings_for(DeviceChoice::emulator);
  settings.release.flags.emplace_back("-DNDEBUG");
  const Start start = isolate(examine(Source(R"(#include <cassert>
#include <cstdio>
__device__ bool set(int *p) { return *p = 1; }
__global__ void run(int *p) { assert(set(p)); }
int main() {
  int *p;
  cudaMallocManaged(&p, 4);
  *p = 0;
  run<<<1, 1>>>(p);
  cudaDeviceSynchronize();
  printf("%d\n", *p);
})",
                                             "user.cu"),
                                      settings));
  ASSERT_TRUE(start.subject) << start.notes.front();
  EXPECT_THAT(start.source.text(), HasSubstr("bool set("));
}

TEST(Column, WritesRunsAsLoopsAndLeavesOutZeros) {
  const std::vector<std::uint64_t> values{0xffffffff, 0, 1, 2, 3, 0, 0, 9, 7, 7, 7, 7};
  std::vector<std::string> statements;
  write_column({"a", ".next", {Element::Kind::signed_integer, 4}, values}, 10, statements);
  EXPECT_THAT(statements, ElementsAre("for (int i = 0; i < 5; i++) a[i].next = i - 1;", "a[7].next = 9;",
                                      "for (int i = 8; i < 12; i++) a[i].next = 7;"));
}

TEST(FrontParts, CutTheGridTheCountAndTheLargeBuffersAlike) {
  const Slice slice{.parameters = {{.type = 0}, {.type = 0}},
                    .types = {{.kind = TypeLayout::Kind::signed_integer, .size = 4}}};
  TypedLaunch whole{{.grid = {8192, 1, 1},
                     .parameters = {Bytes(4), Bytes(4)},
                     .buffers = {{.bytes = Bytes(8 << 20)}, {.bytes = Bytes(100)}}},
                    {{}, {}}};
  store_bits(whole.launch.parameters[0], 2 << 20);
  store_bits(whole.launch.parameters[1], 640);
  const std::vector<TypedLaunch> parts = front_parts(slice, whole);
  ASSERT_EQ(parts.size(), 1);
  const Launch& part = parts.front().launch;
  EXPECT_EQ(part.grid.x, 128);
  EXPECT_EQ(load_bits(part.parameters[0]), 32 << 10);
  EXPECT_EQ(load_bits(part.parameters[1]), 640);
  EXPECT_EQ(part.buffers[0].bytes.size(), 256 << 10);
  EXPECT_EQ(part.buffers[1].bytes.size(), 100);
  EXPECT_TRUE(front_parts(slice, parts.front()).empty());
}

TEST(Isolate, LeavesAFaultOnTheHostToTheWholeProgram) {
  const Case investigated = investigate(examine(Source(R"(#include <cstdio>
__global__ void nothing() {}
int main() {
  nothing<<<1, 1>>>();
#ifdef __OPTIMIZE__
  puts("optimised");
#endif
})",
                                                       "user.cu"),
                                                settings_for(DeviceChoice::emulator)));
  EXPECT_FALSE(investigated.launch);
  EXPECT_EQ(investigated.fault.cure, Cure::plain_host);
  EXPECT_EQ(start_of(investigated).subject->name(), "program");
}

TEST(StripIncludes, GivesNvrtcTheSmallHeadersBehindThoseThatItRefuses) {
  const Settings settings = settings_for(DeviceChoice::emulator);
  LaunchWorkers workers(settings);
  const Source program(R"(#include <iostream>
#include <cub/cub.cuh>
__global__ void k(int *p) { *p = (uint)sizeof(cub::WarpReduce<int>) < FLT_MAX; })",
                       "a.cu");
  const auto light = strip_includes(workers, slice_kernel(program, dialect_of(settings), "_Z1kPi").value());
  ASSERT_TRUE(light);
  EXPECT_THAT(light->slice.source.text(), HasSubstr("#include <cub/warp/warp_reduce.cuh>\n"));
  EXPECT_THAT(light->slice.source.text(), Not(HasSubstr("cub.cuh")));
}

TEST(StripIncludes, NvrtcTakesTheKeywordsOfGccAndTheUsualConstants) {
  const Settings settings = settings_for(DeviceChoice::emulator);
  LaunchWorkers workers(settings);
  const Source program(R"(#include <iostream>
#include <cmath>
#include <math_constants.h>
static __device__ __const__ __signed__ char table[] = {1, 2};
__global__ void k(int *p) {
  __asm__ __volatile__("");
  *p = table[*p] * M_SQRT1_2 + (__int128)*p * RAND_MAX / UINT16_MAX < CUDART_INF_F;
})",
                       "a.cu");
  EXPECT_TRUE(strip_includes(workers, slice_kernel(program, dialect_of(settings), "_Z1kPi").value()));
}

TEST(StripIncludes, NvrtcTakesTheCallsOfADependentLaunch) {
  LaunchWorkers workers(settings_for(DeviceChoice::emulator));
  const std::string text =
      "__global__ void k() { cudaGridDependencySynchronize(); cudaTriggerProgrammaticLaunchCompletion(); }";
  EXPECT_THAT(workers.compile(Compiler::nvrtc, text, "k", {}).ptx,
              testing::AllOf(HasSubstr("griddepcontrol.wait"), HasSubstr("griddepcontrol.launch_dependents")));
}

TEST(WriteCandidate, ANumberThatLooksLikeAnAddressIsData) {
  constexpr std::uint64_t address = 0x7000'0000'0000;
  const Settings settings = settings_for(DeviceChoice::emulator);
  const Source program("__global__ void k(long *p) { *p = 0; }");
  Launch launch{.parameters = {Bytes(8)}, .buffers = {{address, Bytes(80'000)}}};
  store_bits(launch.parameters[0], address);
  for (std::size_t at = 0; at < 80'000; at += 8)
    store_bits(std::span(launch.buffers[0].bytes).subspan(at, 8), address + at * at % 9973);
  DataFiles files;
  EXPECT_TRUE(write_candidate(slice_kernel(program, dialect_of(settings), "_Z1kPl").value(), launch, program, files));
  EXPECT_EQ(files.size(), 1);
}

TEST(InvestigateLaunch, SaysWhyALaunchWasNotChecked) {
  const Settings settings = settings_for(DeviceChoice::emulator);
  const auto workers = std::make_shared<LaunchWorkers>(settings);
  const Source unit("__global__ void k(int n) {}");
  const auto doubt_with = [&](std::size_t bytes) {
    return investigate_launch(unit, settings, {.kernel = "_Z1ki", .parameters = {Bytes(bytes)}}, workers).doubt;
  };
  EXPECT_EQ(doubt_with(4), "");
  EXPECT_THAT(doubt_with(8), HasSubstr("with these arguments"));
}

TEST(Harness, ReadsTheStoresAndTheLaunch) {
  const std::string text = R"(template <class T> __global__ void k(T *a, T *b) {}
int main() {
  float *a, *b;
  cudaMallocManaged(&a, 4 * sizeof *a);
  for (int i = 0; i < 4; i++) { a[i] = i; }
  cudaMalloc(&b, 8);
  S s{};
  cudaMemcpyToSymbol(ns::v, &s, sizeof s);
  k<float><<<dim3(1, 2), 3>>>(a, {});
})";
  const Harness harness = read_harness(text).value();
  EXPECT_EQ(harness.kernel, "k<float>");
  ASSERT_EQ(harness.stores.size(), 3);
  EXPECT_EQ(text.substr(harness.stores[0].size.begin, harness.stores[0].size.size()), "4 * sizeof *a");
  EXPECT_FALSE(harness.stores[1].is_managed);
  EXPECT_EQ(harness.stores[2].name, "ns::v");
  EXPECT_FALSE(read_harness("int main() { k<<<1, 1>>>(); k<<<1, 1>>>(); }"));
  EXPECT_FALSE(read_harness("int main() { k<<<1, 1>>>("));
  EXPECT_FALSE(read_harness("int main() { k<<<1, 1>>>; }"));
  EXPECT_FALSE(read_harness(""));
}

TEST(Nvrtc, TakesStandardIntegersBesideTheToolkitsHeaders) {
  const std::string text = R"(#include <cmath>
#include <cstdint>
#include <cooperative_groups.h>
__global__ void k(std::uint64_t *p) { *p = cooperative_groups::this_thread_block().thread_rank(); })";
  const Code code = LaunchWorkers(settings_for(DeviceChoice::emulator)).compile(Compiler::lenient_nvrtc, text, "k", {});
  EXPECT_TRUE(code.built) << code.log;
}

TEST(Nvrtc, MakesTheSameCodeOnceHeadersArePrecompiled) {
  Settings settings = settings_for(DeviceChoice::emulator);
  settings.jobs = 1;
  LaunchWorkers workers(settings);
  const auto ptx_of = [&](const std::string& directives) {
    const std::string text = "#include <cstdint>\n" + directives + "\n__global__ void k(uint8_t *p) { *p = VALUE; }";
    const Code code = workers.compile(Compiler::nvrtc, text, "k", {});
    EXPECT_THAT(code.log, Not(HasSubstr("precompiled")));
    return code.ptx;
  };
  const std::string first = ptx_of("#define VALUE 123");
  EXPECT_THAT(first, HasSubstr(", 123;"));
  for (int again = 0; again < 4; again++) EXPECT_EQ(ptx_of("#define VALUE 123"), first);
  EXPECT_THAT(ptx_of("#define VALUE 77"), HasSubstr(", 77;"));
  EXPECT_THAT(ptx_of("\n\n#define VALUE 123"), HasSubstr(".loc\t2 5 "));
}

TEST(NvrtcOptions, KeepOnlyWhatBearsOnDeviceCode) {
  EXPECT_THAT(nvrtc_options({"-g", "-G", "-O3", "-DA=1", "-I", "/x", "-Xcompiler", "-DB", "-Xptxas=-O1,-v", "-lm",
                             "-fmad=false", "--std", "c++20"})
                  .value(),
              ElementsAre("--device-debug", "--define-macro=A=1", "--include-path=/x", "--ptxas-options=-O1",
                          "--ptxas-options=-v", "--fmad=false", "--std=c++20"));
  EXPECT_FALSE(nvrtc_options({"-Xcicc", "-O0"}));
}

}  // namespace
}  // namespace cushrink::launch

#include "source/flatten.h"

#include <gmock/gmock.h>

#include <cstring>

#include "launch/fast_path.h"
#include "oracle/launch/workers.h"
#include "oracle/subjects/investigation.h"

namespace cushrink::launch {
namespace {

using testing::HasSubstr;
using testing::Not;

class Flatten : public testing::Test {
 protected:
  Source flat(const std::string& text) const {
    return flatten_kernel(Source(text, "a.cu"), dialect_of(settings_)).value().source;
  }

  // What two threads of `k(int *p)` leave in four numbers.
  std::vector<int> result_of(Compiler compiler, const std::string& text) {
    constexpr std::uint64_t address = 0x7000'0000'0000;
    Launch launch{.kernel = "k", .block = {2, 1, 1}, .parameters = {Bytes(8)}, .buffers = {{address, Bytes(16)}}};
    std::memcpy(launch.parameters[0].data(), &address, 8);
    const Code code = workers_.compile(compiler, text, "k", {});
    EXPECT_TRUE(code.built) << code.log << text;
    const Outcome outcome = workers_.emulate(code, {launch}, 100'000, false);
    EXPECT_EQ(outcome.end, Outcome::End::finished) << outcome.detail << text;
    std::vector<int> numbers(4);
    if (!outcome.buffers.empty()) std::memcpy(numbers.data(), outcome.buffers[0].data(), 16);
    return numbers;
  }

  void expect_result(const std::string& text, const std::vector<int>& numbers) {
    EXPECT_EQ(result_of(Compiler::nvrtc, flat(text).text()), numbers) << flat(text).text();
  }

  const Settings settings_ = settings_for(DeviceChoice::emulator);
  LaunchWorkers workers_{settings_};
};

TEST_F(Flatten, LeavesNothingOfAnAccessor) {
  const Source source = flat(R"(template <class T, int N> struct View {
  T *data;
  __device__ T &operator()(int i) const { return data[i * N]; }
};
__global__ void k(View<int, 2> view) {
  view(threadIdx.x) = 1;
})");
  EXPECT_THAT(source.text(), HasSubstr("struct View {\nint *data;\n};"));
  EXPECT_THAT(source.text(), HasSubstr("view.data[(((int)threadIdx.x) * 2)] = 1"));
  EXPECT_THAT(source.text(), Not(HasSubstr("template")));
  EXPECT_EQ(source.origin_at(source.text().find("= 1")), (Origin{"a.cu", 6}));
}

TEST_F(Flatten, KeepsTheMeaningOfClasses) {
  expect_result(R"(template <class Derived> struct Twice {
  __device__ int twice() const { return 2 * static_cast<const Derived *>(this)->number(); }
};
struct Left { int left = 5; };
struct Right {
  int &right;
  __device__ explicit Right(int &to) : right(to) { right++; }
};
struct Both : Left, Right, Twice<Both> {
  using Right::Right;
  union { int bits; float real; };
  __device__ int number() const { return left + right; }
};
__global__ void k(int *p) {
  int own = threadIdx.x;
  Both both(own);
  both.real = 2;
  const Right *base = &both;
  p[threadIdx.x] = static_cast<const Both *>(base)->twice();
  p[2 + threadIdx.x] = both.bits >> 30;
})",
                {12, 14, 1, 1});
}

TEST_F(Flatten, KeepsTheMeaningOfLambdasPacksAndLoops) {
  expect_result(R"(#include <utility>
template <class F, int... I> __device__ void each(F &&f, std::integer_sequence<int, I...>) { (f(I), ...); }
struct Pair { int a, b; };
constexpr __device__ int weights[] = {1, 10, 100};
__global__ void k(int *p) {
  int sum = 0;
  const int id = threadIdx.x;
  each([&sum, id](auto i) { sum += weights[i] * (id + 1); }, std::make_integer_sequence<int, 3>());
  auto [a, b] = Pair{sum, id};
  int all[] = {a, b, 3}, total = 0;
  for (int one : all) {
    switch (one) {
      case 0: continue;
      default: total += one;
    }
  }
  if constexpr (sizeof(Pair) == 8) p[id] = std::move(total);
  asm("add.s32 %0, %1, 1;" : "=r"(p[2 + id]) : "r"(a));
})",
                {114, 226, 112, 223});
}

TEST_F(Flatten, RepeatsNoEffectOfAnArgument) {
  expect_result(R"(__device__ int square(int x) { return x * x; }
__device__ const int &larger(const int &a, const int &b) { return a < b ? b : a; }
__global__ void k(int *p) {
  int n = 3;
  p[threadIdx.x] = square(n++);
  p[2 + threadIdx.x] = larger(n, 2 * threadIdx.x + 3);
})",
                {9, 9, 4, 5});
}

TEST_F(Flatten, MakesATrapOfAStatementWithNoPlainForm) {
  const std::string text = R"(__device__ int deep(int n) { return n ? deep(n - 1) : 0; }
__global__ void k(int *p) {
  if (threadIdx.x > 5) p[0] = deep(p[1]);
  p[threadIdx.x] = 7;
})";
  EXPECT_THAT(flat(text).text(), HasSubstr("__trap();"));
  expect_result(text, {7, 7, 0, 0});
}

TEST_F(Flatten, KeepsTheOffsetOfEachMember) {
  EXPECT_THAT(flat("struct alignas(16) S { char a; alignas(8) int b; };\n__global__ void k(S s) {}").text(),
              HasSubstr("struct alignas(16) S {\nchar a;\nchar padding[7];\nint b;\n};"));
}

constexpr const char* racing_main = R"(
int main() {
  int *out;
  cudaMallocManaged(&out, 256);
  k<<<1, 64>>>(out);
  cudaDeviceSynchronize();
})";

TEST_F(Flatten, ARaceBesideALibraryIsReducedWithoutIt) {
  const Source program(std::string(R"(#include <cooperative_groups.h>
__global__ void k(int *out) {
  __shared__ int tile[64];
  const int id = cooperative_groups::this_thread_block().thread_rank();
  tile[id] = id;
  out[id] = tile[63 - id];
})") + racing_main,
                       "a.cu");
  const Start start = start_of(investigate(examine(program, settings_)));
  ASSERT_TRUE(start.subject);
  EXPECT_THAT(start.source.text(), Not(HasSubstr("cooperative_groups")));
  EXPECT_THAT(start.source.text(), HasSubstr("__syncthreads"));
  EXPECT_THAT(start.source.undo().text(), Not(HasSubstr("__syncthreads")));
}

TEST_F(Flatten, ALightKernelStaysInTheUsersWords) {
  const Source program(
      std::string(R"(template <class T> __device__ T &mirror(T *tile) { return tile[63 - threadIdx.x]; }
__global__ void k(int *out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 1;
  out[threadIdx.x] = mirror(tile);
})") + racing_main,
      "a.cu");
  EXPECT_THAT(start_of(investigate(examine(program, settings_))).source.text(), HasSubstr("T &mirror(T *tile)"));
}

}  // namespace
}  // namespace cushrink::launch

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "launch/fast_path.h"
#include "oracle/launch/buffer_names.h"
#include "oracle/toolchain/toolkit.h"
#include "source/syntax.h"
#include "source/tokens.h"

namespace cushrink::launch {
namespace {

using testing::HasSubstr;
using testing::Not;

// Stands in for a miscompile: correct code whose builds differ.
constexpr const char* miscompile = R"(__device__ int twice(int x) {
#ifdef __CUDACC_DEBUG__
  return x + x;
#else
  return x + x + 1;
#endif
}
__global__ void scale(int *out, int seed) {
  int id = threadIdx.x;
  int table[2] = {1, 2};
  int bias = 0;
  if (seed > 9) bias = 5;
  for (int i = 0; i < 2; i++) bias += table[i];
  out[id] = twice(seed) + bias + (1 << (seed & 31));
}
int main() {
  int *out;
  cudaMallocManaged(&out, 2 * sizeof *out);
  scale<<<1, 2>>>(out, 3);
}
)";

// 1 where the product is fused with the subtraction, and 0 otherwise.
constexpr const char* fused =
    "int((seed * 0.1f) * (seed * 0.1f) - 0.09f != __fmul_rn(seed * 0.1f, seed * 0.1f) - 0.09f)";

constexpr const char* race = R"(__global__ void count(int *total, int *other) {
  other[threadIdx.x] = 1;
  *total += 1;
}
int main() {
  int *total;
  cudaMallocManaged(&total, sizeof *total);
  int *other;
  cudaMallocManaged(&other, 64 * sizeof *other);
  count<<<1, 64>>>(total, other);
}
)";

TEST(LaunchGuards, KeepAMiscompileFreeOfUndefinedBehaviour) {
  const FastPath path(miscompile);
  ASSERT_EQ(path.fault.symptom.kind, Divergence::Kind::output);
  EXPECT_EQ(path.verdict_on(" + bias", ""), "accepted");
  EXPECT_EQ(path.verdict_on("twice(seed)", "seed"), "the runs agree");
  EXPECT_THAT(path.verdict_on("out[id]", "out[0]"), HasSubstr("new global-race"));
  EXPECT_THAT(path.verdict_on("int bias = 0;", "int bias;"), HasSubstr("new uninitialised-read"));
  EXPECT_THAT(path.verdict_on("2 * sizeof", "sizeof"), HasSubstr("new out-of-bounds"));
  EXPECT_THAT(path.verdict_on("seed & 31", "seed + 31"), HasSubstr("new shift-out-of-range"));
  EXPECT_THAT(path.verdict_on("twice(seed)", "twice(seed << 29)"), HasSubstr("new signed-overflow"));
  EXPECT_THAT(path.verdict_on("return x + x;", "x + x;"), HasSubstr("new warning"));
  EXPECT_NE(path.verdict_on("i < 2; i++", "i < 2;"), "accepted");
}

TEST(LaunchGuards, DoNotLetADifferenceBecomeAFusedMultiply) {
  const FastPath path(miscompile);
  EXPECT_EQ(path.verdict_on("twice(seed)", fused),
            "the builds no longer agree with the release build's macros in both builds");
}

TEST(LaunchGuards, DoNotLetRoundingStandInForARacesWrongResult) {
  const FastPath path(R"(__global__ void flip(int *out, int seed) {
  __shared__ int tile[64];
  tile[threadIdx.x] = seed;
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
int main() {
  int *out;
  cudaMallocManaged(&out, 64 * sizeof *out);
  flip<<<1, 64>>>(out, 3);
}
)");
  ASSERT_TRUE(path.fault.finding);
  EXPECT_EQ(path.verdict_on("tile[63", std::string(fused) + " + 0 * tile[63"), "the runs agree");
}

TEST(LaunchGuards, DoNotKeepRoundingBesideARaceThatChangesNoOutput) {
  std::string text = race;
  text.replace(text.find("= 1;"), 4, std::string("= ") + fused + ";");
  text.replace(text.find("int *other)"), 11, "int *other, int seed)");
  text.replace(text.find("(total, other)"), 14, "(total, other, 3)");
  const FastPath path(text);
  ASSERT_TRUE(path.fault.finding);
  EXPECT_EQ(path.verdict_on(fused, "0"), "accepted");
}

TEST(LaunchGuards, RunASlowGuardAtOnceAfterItHasObjected) {
  const FastPath path(miscompile);
  const Source too_wide = path.with("seed & 31", "seed + 31");
  EXPECT_TRUE(path.subject->judge(too_wide).interesting());
  EXPECT_FALSE(path.subject->guard(too_wide).interesting());
  EXPECT_FALSE(path.subject->judge(too_wide).interesting());
}

TEST(LaunchGuards, KeepTheRaceOnItsLineAndItsTwinClean) {
  const FastPath path(race);
  ASSERT_TRUE(path.fault.finding);
  EXPECT_EQ(path.fault.finding->access.origin, (Origin{"user.cu", 3}));
  EXPECT_THAT(path.original.text(), HasSubstr("atomicAdd(&*total, 1);"));
  EXPECT_EQ(token_hash(path.original.undo().text()), token_hash(race));
  EXPECT_EQ(path.verdict_on("other[threadIdx.x] = 1;\n", ""), "accepted");
  EXPECT_EQ(path.verdict_on("atomicAdd(&*total, 1);", ""), "its repair is gone");
  EXPECT_EQ(path.verdict_on("other[threadIdx.x]", "other[0]"), "its twin has a new global-race at user.cu:2");
}

TEST(LaunchGuards, KeepAMissingBarrierWithItsStatementsItsWarpsAndItsEffect) {
  const FastPath path(R"(__global__ void mirror(int *out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 1;
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
int main() { int *out; cudaMallocManaged(&out, 256); mirror<<<1, 64>>>(out); })");
  EXPECT_THAT(path.original.text(), HasSubstr("= 1;\n  __syncthreads();\n  out"));
  EXPECT_EQ(path.verdict_on("= 1;", "= 2;"), "accepted");
  EXPECT_THAT(path.verdict_on("63 - threadIdx.x", "1 ^ threadIdx.x"), HasSubstr("lost the shared-race"));
  EXPECT_THAT(path.verdict_on("out[threadIdx.x] = tile[63 - threadIdx.x]", "tile[63 - threadIdx.x] = 2"),
              HasSubstr("lost the shared-race"));
  EXPECT_EQ(path.verdict_on("tile[63 - threadIdx.x]", "0 * tile[63 - threadIdx.x]"), "the runs agree");
  EXPECT_THAT(path.verdict_on("tile[threadIdx.x] = 1", "if (threadIdx.x) tile[threadIdx.x] = 1"),
              HasSubstr("its twin has a new uninitialised-read"));
}

TEST(LaunchGuards, DoNotLetAFaultThatTheTwinHasLostComeBack) {
  const FastPath path(R"(__global__ void mirror(int *out) {
  __shared__ int tile[64], unset[2];
  tile[threadIdx.x] = 1;
  out[threadIdx.x] = tile[63 - threadIdx.x];
  if (unset[0]) out[threadIdx.x]++;
}
int main() { int *out; cudaMallocManaged(&out, 256); mirror<<<1, 64>>>(out); })");
  ASSERT_TRUE(path.fault.carries_repair);
  ASSERT_EQ(path.verdict_on(path.original), "accepted");
  path.subject->settle_on(path.original);
  EXPECT_EQ(path.verdict_on("(unset[0])", "(unset[1])"), "accepted");
  const Source clean = path.with("(unset[0])", "(0)");
  ASSERT_EQ(path.verdict_on(clean), "accepted");
  path.subject->settle_on(clean);
  EXPECT_THAT(path.verdict_on("(unset[0])", "(unset[1])"), HasSubstr("its twin has a new uninitialised-read"));
}

TEST(LaunchGuards, DoNotLetADeepRecursionBecomeAnEndlessOne) {
  const FastPath path(R"(__device__ int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }
__global__ void count(int *out, int n) { depth(n); *out = 1; }
int main() { int *out; cudaMallocManaged(&out, 4); count<<<1, 1>>>(out, 100); })");
  ASSERT_TRUE(path.fault.finding);
  EXPECT_EQ(path.verdict_on("100", "90"), "accepted");
  EXPECT_EQ(path.verdict_on("n - 1", "n"), "no stack is large enough for it");
}

TEST(LaunchGuards, RefuseAnUninitialisedReadThatOnlyTheReleaseMacrosBring) {
  Settings settings = settings_for(DeviceChoice::emulator);
  settings.debug.flags.emplace_back("-DCHECKED=1");
  const FastPath path(R"(__device__ void set(int *p) { *p = 1; }
__global__ void k(int *out) {
  int value = 0;
  int *place = &value;
#ifdef CHECKED
  set(place);
#endif
  *out = *place;
}
int main() { int *out; cudaMallocManaged(&out, 4); k<<<1, 1>>>(out); })",
                      settings);
  EXPECT_EQ(path.verdict_on("value = 0", "value = 2"), "accepted");
  EXPECT_THAT(path.verdict_on("value = 0", "value"), HasSubstr("new uninitialised-read"));
}

TEST(LaunchSubject, RefusesAMainThatIsWrongOrGreedy) {
  const FastPath path(miscompile);
  EXPECT_THAT(path.verdict_on("scale<<<", "out[2] = 1; scale<<<"), HasSubstr("its main is wrong"));
  EXPECT_THAT(path.verdict_on("2 * sizeof", "2000000000000 * sizeof"), HasSubstr("too much"));
  EXPECT_THAT(path.verdict_on("scale<<<1, 2>>>(out, 3);", ""), HasSubstr("does not end in one launch"));
}

// Under NVRTC, <type_traits> declares uint8_t too.
TEST(LaunchSubject, KeepsTheHeaderThatNvccNeeds) {
  const FastPath path(R"(#include <cstdint>
#include <type_traits>
__global__ void count(int *total) { *total += uint8_t(1); }
int main() { int *total; cudaMallocManaged(&total, 4); count<<<1, 64>>>(total); })");
  EXPECT_EQ(path.verdict_on("#include <type_traits>\n", ""), "accepted");
  EXPECT_THAT(path.verdict_on("#include <cstdint>\n", ""), HasSubstr("\"uint8_t\" is undefined"));
}

TEST(LaunchSubject, RefusesOnlyTheNarrowingThatNvccDoes) {
  const FastPath path(R"(__global__ void count(int *total) {
  float2 pair;
  pair = {1.f * blockDim.x};
  *total += pair.x;
}
int main() { int *total; cudaMallocManaged(&total, 4); count<<<1, 64>>>(total); })");
  EXPECT_THAT(path.verdict_on("1.f * ", ""), HasSubstr("narrowing"));
  EXPECT_EQ(path.verdict_on("pair = {1.f * blockDim.x}", "pair.x = blockDim.x"), "accepted");
}

TEST(LaunchSubject, IsTheSameAfterARestore) {
  FastPath path(race);
  const nlohmann::json identity = path.subject->identity();
  path.subject = restore_launch_subject(path.workers->settings(), nlohmann::json::parse(identity.dump()));
  EXPECT_EQ(path.subject->identity(), identity);
  EXPECT_EQ(path.verdict_on(path.original), "accepted");
  EXPECT_THAT(path.verdict_on("1, 64", "1, 1"), HasSubstr("lost"));
}

TEST(LaunchSubject, WritesAReproducerThatPrintsTheDifference) {
  const FastPath path(miscompile);
  const std::string text =
      path.subject->reproducer_of(path.with("twice(seed)", "(id ? twice(seed) : 0)")).source.text();
  EXPECT_THAT(text, HasSubstr(R"(printf("out[1] = %d\n", out[1]);)"));
  EXPECT_THAT(text, Not(HasSubstr("memset")));
  EXPECT_THAT(path.subject->reproducer_of(path.with("out[id] =", "out[id] +=")).source.text(),
              HasSubstr("memset(out, 0, 2 * sizeof *out);"));
}

TEST(LaunchSubject, NamesABufferAsTheKernelDoes) {
  const auto renamed = [](const std::string& parameters, const std::string& arguments) {
    const std::string head = "__global__ void k(" + parameters + ") {} int main() { ";
    const Source source(head + "S *in; cudaMalloc(&in, sizeof *in); in->in = 1; k<<<1, 1>>>(" + arguments + "); }");
    return name_buffers_as_parameters(source, read_harness(source.text()).value()).text().substr(head.size());
  };
  EXPECT_EQ(renamed("int in, S *out", "max(1, 2), in"),
            "S *out; cudaMalloc(&out, sizeof *out); out->in = 1; k<<<1, 1>>>(max(1, 2), out); }");
  EXPECT_THAT(renamed("S *a, S *b", "in, in"), HasSubstr(">>>(in, in)"));
  EXPECT_THAT(renamed("S *__restrict__", "in"), HasSubstr(">>>(in)"));
  EXPECT_THAT(renamed("S *k", "in"), HasSubstr(">>>(in)"));
}

TEST(LaunchSubject, ProfilesTheValuesOfARun) {
  const FastPath path(miscompile);
  const Profile profile =
      path.subject->profile(path.original, parse(path.original, dialect_of(path.workers->settings())).value()).value();
  const auto seen = [&](const std::string& text) {
    const auto at = static_cast<std::uint32_t>(path.original.text().find(text));
    const Observed& observed = profile.at({at, at + static_cast<std::uint32_t>(text.size())});
    return std::tuple(observed.runs, observed.first, observed.last, observed.constant);
  };
  EXPECT_EQ(seen("twice(seed)"), std::tuple(2, "6", "6", true));
  EXPECT_EQ(seen("seed > 9"), std::tuple(2, "false", "false", true));
  EXPECT_EQ(seen("table[i]"), std::tuple(4, "1", "2", false));
  EXPECT_EQ(std::get<0>(seen("5")), 0);
}

TEST(Fault, TakesTheErrorsOfAWildAccessForOneOnlyBesideAFinding) {
  const auto fault = [](Side side, int error) { return Divergence{Divergence::Kind::fault, side, error}; };
  Fault identity{.symptom = fault(Side::debug, 719)};
  EXPECT_FALSE(identity.has_symptom(fault(Side::debug, 714)));
  identity.finding = Finding{.kind = emulator::Finding::Kind::stack_overflow};
  EXPECT_TRUE(identity.has_symptom(fault(Side::debug, 714)));
  EXPECT_FALSE(identity.has_symptom(fault(Side::release, 714)));
  EXPECT_FALSE(identity.has_symptom(fault(Side::debug, 710)));
}

TEST(LaunchOnGpu, ASpinOrAFaultCostsOneWorker) {
  if (gpus().empty()) GTEST_SKIP() << "needs a GPU";
  const FastPath path(miscompile, settings_for(DeviceChoice::gpu));
  const auto end_on_gpu = [&](const Source& source) {
    const Staged staged = stage_candidate(*path.workers, Compiler::minimal_nvrtc, source);
    return path.workers
        ->run_on_gpu(staged.code->get({.side = Side::release, .on_gpu = true}), staged.launch.launch, Seconds(1))
        .end;
  };
  EXPECT_EQ(end_on_gpu(path.with("int bias = 0;", "int bias = 0; while (*(volatile int *)out == 0) {}")),
            Outcome::End::hang);
  EXPECT_EQ(path.workers->lost_gpu_workers(), 1);
  EXPECT_EQ(end_on_gpu(path.with("out[id]", "out[1ll << 40]")), Outcome::End::fault);
  EXPECT_EQ(path.workers->lost_gpu_workers(), 2);
  EXPECT_EQ(path.verdict_on(path.original), "accepted");
}

}  // namespace
}  // namespace cushrink::launch

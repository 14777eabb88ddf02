#include "oracle/subjects/program_subject.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "helpers/programs.h"
#include "oracle/subjects/investigation.h"
#include "oracle/toolchain/toolkit.h"
#include "support/files.h"

namespace cushrink {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

Source replaced(const Source& source, std::string_view old_text, const std::string& new_text) {
  const auto begin = static_cast<std::uint32_t>(source.text().find(old_text));
  return source.apply(Edit::replace({begin, begin + static_cast<std::uint32_t>(old_text.size())}, new_text));
}

std::shared_ptr<CudaSubject> make_program_subject(const Examination& examination,
                                                  const std::optional<Source>& first = {}) {
  const Check check{examination.findings, examination.ending, examination.refused, examination.checked,
                    examination.sanitized};
  const Learnt learnt = learn(*testbed_of(examination), check, {.divergence = examination.divergence});
  return make_program_subject(examination.settings, learnt.fault, examination.baseline, first);
}

MATCHER_P(IsRefusedFor, reason, "") {
  *result_listener << "the reason is: " << arg.reason;
  return arg.kind == Verdict::Kind::other_fault && arg.reason.find(reason) != std::string::npos;
}

TEST(ProgramSubject, RefusesACandidateThatDriftsToAnotherBug) {
  const Source source = testing::sample("tests/examination/samples/fused.cu");
  const Settings settings = testing::on_emulator();
  const nlohmann::json identity = make_program_subject(examine(source, settings))->identity();
  EXPECT_EQ(identity["subject"], "program");
  const auto subject = restore_program_subject(settings, nlohmann::json::parse(identity.dump()));
  EXPECT_THAT(subject->guards(), Contains(HasSubstr("still agree with -fmad=false")));
  const auto judge = [&](std::string_view old_text, const std::string& new_text) {
    const Source candidate = replaced(source, old_text, new_text);
    const Verdict verdict = subject->judge(candidate);
    return verdict.interesting() ? subject->guard(candidate) : verdict;
  };

  EXPECT_TRUE(judge(" * scale[threadIdx.x]", "").interesting());
  EXPECT_EQ(judge("x * x", "x *,").kind, Verdict::Kind::not_built);
  EXPECT_EQ(judge("x * x", "x").kind, Verdict::Kind::no_fault);
  EXPECT_THAT(judge("data[threadIdx.x]", "data[0]"), IsRefusedFor("new global-race"));
  EXPECT_THAT(judge("{1.0f, 1.0f};", "{1.0f, 1.0f}; float unset[2]; unset[0] = 1; scale[1] = unset[threadIdx.x];"),
              IsRefusedFor("uninitialised"));
  EXPECT_THAT(judge("scale[threadIdx.x]", "scale[2 * threadIdx.x]"), IsRefusedFor("new out-of-bounds"));
  EXPECT_THAT(judge("const float square = data[2];", "float square;"),
              IsRefusedFor("new warning about an uninitialised square"));
  EXPECT_THAT(judge("printf(\"%g\\n\", host[0]);", "if (host[0] != 0) __builtin_trap();"), IsRefusedFor("another way"));
  EXPECT_THAT(judge("x * x + square", "\n#ifdef __CUDACC_DEBUG__\n1 +\n#endif\nsquare"),
              IsRefusedFor("now agree with the release build's macros"));
}

// Clang's own CUDA headers bring <vector> along.
TEST(ProgramSubject, KeepsTheHeaderThatNvccNeeds) {
  const Source source(R"(#include <cstring>
#include <vector>
__global__ void fill(int *cells) { cells[threadIdx.x] = 1; }
int main() {
  std::vector<int> sizes{4};
  int *cells;
  cudaMalloc(&cells, sizes[0]);
  fill<<<1, 2>>>(cells);
  cudaDeviceSynchronize();
})",
                      "fill.cu");
  const auto subject = make_program_subject(examine(source, testing::on_emulator()), source);
  EXPECT_TRUE(subject->judge(replaced(source, "#include <cstring>\n", "")).interesting());
  const Verdict verdict = subject->judge(replaced(source, "#include <vector>\n", ""));
  EXPECT_EQ(verdict.kind, Verdict::Kind::not_built);
  EXPECT_THAT(verdict.reason, HasSubstr("no member \"vector\""));
}

constexpr std::string_view launch_of_host_result = "scatter<<<1, 4>>>(strides(argc * 100000000), d_slots);";

TEST(ProgramSubject, LetsTheKernelOfAHostFaultGoAndKeepsTheOverflow) {
  const Source source = testing::sample("corpus/host-overflow/seeds.cu");
  const auto subject = make_program_subject(examine(source, testing::on_emulator()));
  EXPECT_THAT(subject->guards(), Contains(HasSubstr("still agree with -Xcompiler -fwrapv")));
  const auto judge = [&](const std::string& text) {
    return subject->guard(replaced(source, launch_of_host_result, text));
  };

  EXPECT_TRUE(judge("return printf(\"%d\\n\", strides(argc * 100000000)), 0;").interesting());
  EXPECT_THAT(judge("\n#ifdef __OPTIMIZE__\nputs(\"optimised\");\n#endif\nreturn 0;"),
              IsRefusedFor("no longer agree with -Xcompiler -fwrapv"));
}

TEST(ProgramSubject, JudgesOnTheEmulatorAndGuardsOnTheGpu) {
  if (gpus().empty()) GTEST_SKIP() << "needs a GPU";
  const Source source = testing::sample("corpus/host-overflow/seeds.cu");
  const Settings settings = resolve({.device = DeviceChoice::gpu});
  const auto subject = restore_program_subject(settings, make_program_subject(examine(source, settings))->identity());
  EXPECT_THAT(subject->guards(), Contains("both builds show it on the GPU"));
  EXPECT_TRUE(subject->guard(source).interesting());

  const Source only_emulated = replaced(source, launch_of_host_result, R"(
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    return printf("%d\n", strstr(device.name, "mulat") ? strides(argc * 100000000) : 0), 0;)");
  EXPECT_TRUE(subject->judge(only_emulated).interesting());
  EXPECT_THAT(subject->guard(only_emulated), IsRefusedFor("rare"));
}

TEST(ProgramSubject, FollowsAFaultThatShowsInThreeRunsOfTen) {
  // The one place outside its scratch folder where a program may write.
  const std::unique_ptr<fs::path, void (*)(fs::path*)> tally(
      new fs::path("/dev/shm/cushrink-tally-" + std::to_string(getpid())), [](fs::path* path) {
        fs::remove(*path);
        delete path;
      });
  const Source source = testing::sample("tests/examination/samples/flaky.cu");
  Settings settings = testing::on_emulator();
  settings.arguments = {*tally};
  const Examination examination = examine(source, settings);
  EXPECT_EQ(examination.divergence.kind, Divergence::Kind::output);
  EXPECT_NEAR(examination.divergence.rate, 0.3, 0.11);

  const auto subject = make_program_subject(examination);
  EXPECT_THAT(subject->guards(), Contains(HasSubstr("sequential test")));
  EXPECT_TRUE(subject->judge(source).interesting());
  EXPECT_TRUE(subject->guard(source).interesting());
  // The guards run side by side, and any of them may get the one wrong run in a hundred.
  EXPECT_THAT(subject->guard(replaced(source, "* 30 % 100 < 30", "% 100 == 0")),
              ::testing::AnyOf(IsRefusedFor("rare"), ::testing::Field(&Verdict::kind, Verdict::Kind::no_fault)));
}

}  // namespace
}  // namespace cushrink

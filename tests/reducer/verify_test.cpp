#include "reducer/job/verify.h"

#include <gmock/gmock.h>

#include "helpers/programs.h"
#include "oracle/run/builds.h"

namespace cushrink::testing {
namespace {

TEST(Verify, NamesTheCauseByOneLaunchWhereTheCheckerMissedTheProgram) {
  Examination examination = examine(Source(R"(#include <cstdio>
__global__ void wraps(int *out, int value) {
  *out = value + 1 < value;
}
int main() {
  int *out;
  cudaMallocManaged(&out, 4);
  wraps<<<1, 1>>>(out, 2147483647);
  cudaDeviceSynchronize();
  printf("%d\n", *out);
})",
                                           "app.cu"),
                                    on_emulator());
  examination.checked = false;
  examination.findings.clear();
  examination.builds->finding_launch.reset();
  Cause cause;
  complete_cause_by_launch(cause, examination);
  EXPECT_EQ(cause.kind, "signed-overflow");
  EXPECT_EQ(cause.where, (Origin{"app.cu", 3}));
}

TEST(Verify, SkipsTheExperimentsOnlyForADiagnosedWholeProgramThatIsOutOfTime) {
  const Cause known{.kind = "signed-overflow"};
  EXPECT_EQ(depth_of_verification("program", known, false), std::nullopt);
  EXPECT_EQ(depth_of_verification("program", known, true), Depth::verdict);
  EXPECT_EQ(depth_of_verification("program", Cause{}, false), Depth::verdict);
  EXPECT_EQ(depth_of_verification("launch", known, false), Depth::device);
}

TEST(Verify, RefusesAReproducerThatOnlyComputeSanitizerObjectsTo) {
  JobRecord job;
  job.report.divergence.kind = Divergence::Kind::output;
  job.report.cause.kind = "miscompile";
  Verification verification{{.divergence = job.report.divergence, .checked = true}, job.report.cause};
  verification.examination.sanitizer_findings = std::vector<Finding>();
  EXPECT_TRUE(has_same_fault(verification, job));
  verification.examination.sanitizer_findings->push_back({.kind = emulator::Finding::Kind::out_of_bounds});
  EXPECT_FALSE(has_same_fault(verification, job));
}

}  // namespace
}  // namespace cushrink::testing

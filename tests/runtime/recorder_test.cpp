#include <gmock/gmock.h>

#include "helpers/programs.h"
#include "oracle/run/run.h"
#include "oracle/toolchain/toolkit.h"

namespace cushrink {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::IsSupersetOf;

void expect_steady_runs(Settings settings) {
  const Source source = testing::sample("tests/runtime/samples/recorded.cu");
  settings.debug.flags = {"-G", "-Xcompiler=-fsanitize=address"};
  const Executable built = build_executable(source, settings, Side::release, Seconds(600));
  const Executable sanitized = build_executable(source, settings, Side::debug, Seconds(600));
  ASSERT_TRUE(built.compiled() && sanitized.compiled()) << built.compiler.err << sanitized.compiler.err;
  const auto run_with = [&](std::vector<std::string> arguments, const Executable* other = nullptr) {
    settings.arguments = std::move(arguments);
    return run_executable(other ? *other : built, settings, {.emulated = !settings.on_gpu()});
  };

  const cushrink::Run seeds = run_with({"seeds"});
  EXPECT_THAT(seeds.output, EndsWith(" varied\n"));
  EXPECT_EQ(run_with({"seeds"}, &sanitized).output, seeds.output);
  EXPECT_THAT(seeds.trace.pinned, IsSupersetOf({"getpid", "time", "std::random_device", "std::chrono::steady_clock"}));
  EXPECT_THAT(seeds.trace.varying, ElementsAre());

  for (const char* copy : {"2d", "2d-async", "3d", "symbol-async"}) {
    const Trace trace = run_with({copy, "1"}).trace;
    EXPECT_EQ(run_with({copy, "1"}, &sanitized).trace.data, trace.data) << copy;
    EXPECT_NE(run_with({copy, "2"}).trace.data, trace.data) << copy;
    EXPECT_THAT(trace.varying, ElementsAre("gettid"));
  }

  const ScratchFolder folder;
  settings.working_folder = folder.path();
  fs::create_directory(folder / "data");
  for (const char* name : {"a", "b", "c", "d", "e", "f", "g"}) write_file(folder / "data" / name, "mine");
  EXPECT_EQ(run_with({"files"}).output, "11111111\n");
  EXPECT_EQ(read_file(folder / "data/e") + read_file(folder / "data/f"), "minemine");
}

TEST(Recorder, PinsSeedsHashesWholeCopiesAndRedirectsFiles) { expect_steady_runs(testing::on_emulator()); }

TEST(Recorder, PinsSeedsHashesWholeCopiesAndRedirectsFilesOnTheGpu) {
  if (gpus().empty()) GTEST_SKIP() << "no GPU";
  expect_steady_runs(resolve({.device = DeviceChoice::gpu}));
}

TEST(Trace, KeepsTheProcessesOfARunApart) {
  const Trace trace = parse_trace(
      "kernel\tsecond\t@1.70\nkernel\tfirst\t@0.71\nlaunch\t0\t@1.70\nlaunch\t0\t@0.71\nkernel\tsecond\t@0.71\n"
      "launch\t1\t@0.71\nfault\t700\t0\tsecond\t@1.70\ndata\t5\t@1.70\ndata\t6\t@0.71\n");
  EXPECT_THAT(trace.kernels, ElementsAre("first", "second"));
  EXPECT_THAT(trace.launches, ElementsAre(0, 1, 1));
  ASSERT_TRUE(trace.fault);
  EXPECT_EQ(trace.fault->launch, 1);
  EXPECT_EQ(trace.fault->kernel, "second");
  EXPECT_EQ(trace.data, 11);
}

}  // namespace
}  // namespace cushrink

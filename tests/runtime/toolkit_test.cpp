#include "oracle/toolchain/toolkit.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "oracle/run/compute_sanitizer.h"
#include "oracle/toolchain/exclusive_gpu.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/parallel.h"

namespace cushrink {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// An nvcc behind a wrapper script, which answers questions and compiles nothing.
const Toolkit& stand_in(const ScratchFolder& folder, const std::string& version) {
  const fs::path root = folder / "a toolkit";
  for (const char* part : {"bin", "target/include", "target/lib"}) fs::create_directories(root / part);
  write_file(folder / "nvcc", fmt::format(R"(#!/bin/sh
case $1 in
  --version) echo 'Cuda compilation tools, release 12, V{1}' ;;
  --list-gpu-code) printf 'sm_52\nsm_90\nsm_86\n' ;;
  --dryrun) echo '#$ _HERE_={0}/bin
#$ INCLUDES="-I{0}/bin/../target/include"
#$ LIBRARIES=  "-L{0}/bin/../target/lib/stubs" "-L{0}/bin/../target/lib"' >&2 ;;
esac
)",
                                          root.string(), version));
  fs::permissions(folder / "nvcc", fs::perms::owner_all);
  return toolkit(folder / "nvcc");
}

TEST(Toolkit, LiesWhereItsNvccSays) {
  const ScratchFolder folder;
  const Toolkit& cuda = stand_in(folder, "12.2.140");
  EXPECT_EQ(cuda.root, folder / "a toolkit");
  EXPECT_EQ(cuda.include_folder, folder / "a toolkit/target/include");
  EXPECT_EQ(cuda.library_folder, folder / "a toolkit/target/lib");
  EXPECT_NO_THROW(cuda.require_supported());
}

TEST(Toolkit, IsTooOldBefore12_2) {
  for (const char* version : {"12.1.105", "11.8.89"}) {
    const ScratchFolder folder;
    EXPECT_THAT([&] { stand_in(folder, version).require_supported(); },
                ThrowsMessage<EnvironmentError>(HasSubstr("12.2")));
  }
}

TEST(Toolkit, BuildsForANewerGpuWithItsNewestArchitecture) {
  const ScratchFolder folder;
  const Toolkit& cuda = stand_in(folder, "12.10.1");
  const std::vector<Gpu> found = gpus_of(this_program().parent_path() / "libstand_in_driver.so");
  ASSERT_EQ(found.size(), 2);
  EXPECT_TRUE(found[0].is_exclusive);
  EXPECT_FALSE(found[1].is_exclusive);
  EXPECT_EQ(found[1].architecture, "sm_300");
  EXPECT_EQ(cuda.architecture_for(found[1]), "sm_90");
  EXPECT_EQ(cuda.architecture_for({"A10", "sm_86"}), "sm_86");
  EXPECT_THAT([&] { cuda.architecture_for({"K80", "sm_37"}); }, ThrowsMessage<EnvironmentError>(HasSubstr("K80")));
}

// A lock stands for the GPU: a process that finds it taken fails.
TEST(ExclusiveGpu, GivesProgramsAndWorkersTurns) {
  const ScratchFolder folder;
  const auto on_gpu = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"flock", "--nonblock", "--no-fork", folder / "gpu"});
    return Command{.arguments = std::move(words)};
  };
  const Command worker = on_gpu({this_program().parent_path() / "obedient_worker"});
  ExclusiveGpu gpu;
  const std::string first = gpu.ask(worker, "who", Seconds(60)).bytes;
  EXPECT_EQ(gpu.ask(worker, "who", Seconds(60)).bytes, first);
  EXPECT_FALSE(run(on_gpu({"true"})).succeeded());

  const std::vector<std::string> jobs{"program", "echo", "retire", "echo", "program", "crash", "program", "echo"};
  const auto use = [&](const std::string& job) {
    if (job != "program")
      return (gpu.ask(worker, job, Seconds(60)).end == WorkerPool::Reply::End::answered) == (job != "crash");
    const auto turn = gpu.take_turn();
    return run(on_gpu({"sleep", "0.02"})).succeeded();
  };
  for (const auto& task : start_each(jobs, use)) EXPECT_TRUE(task.get());
  for (const std::string& job : jobs) EXPECT_TRUE(use(job)) << job;
}

TEST(ComputeSanitizer, HasNotRunIfItCouldNotAttach) {
  const auto with = [](const std::string& line) {
    return fmt::format("========= COMPUTE-SANITIZER\n========= {}\n========= \n========= ERROR SUMMARY: 1 error\n",
                       line);
  };
  EXPECT_FALSE(has_checked(with("Error: Device not supported. Please refer to the \"Supported Devices\" section")));
  EXPECT_FALSE(has_checked(with("Error: Failed to initialize WDDM debugger interface.")));
  EXPECT_FALSE(has_checked(with("Internal Sanitizer Error: The Sanitizer encountered an error while launching k()")));
  EXPECT_FALSE(has_checked("========= COMPUTE-SANITIZER\n"));
  EXPECT_TRUE(has_checked(with("Error: Race reported between Write access at k()+0x90 in program.cu:20")));
  EXPECT_TRUE(has_checked(with("Error: process didn't terminate successfully")));
  EXPECT_TRUE(has_checked("Error: Device not supported, says the program\n========= ERROR SUMMARY: 0 errors\n"));
}

TEST(ComputeSanitizer, NamesTheThreadsOfARaceAndKeepsOverrunsOfSharedMemory) {
  const auto findings = parse_compute_sanitizer(R"(========= Out-of-range shared or local address
=========     at fill()+0x70 in program.cu:12
=========     by thread (3,0,0) in block (1,0,0)
========= Error: Race reported between Write access at sum()+0x90 in program.cu:20
=========     and Read access at sum()+0xb0 in program.cu:21 [128 hazards]
========= Error: Race reported between Write access at sum()+0x90 in program.cu:30
=========     and Read access at sum()+0xb0 in program.cu:31 [128 hazards]
========= Error: Potential WAR hazard detected at __shared__ 0x4 in block (2,0,0) :
=========     Read Thread (62,0,0) at sum()+0xb0 in program.cu:21
=========     Write Thread (1,0,0) at sum()+0x90 in program.cu:20
=========     Current Value : 0, Incoming Value : 1
)",
                                                "program.cu");
  ASSERT_EQ(findings.size(), 3);
  EXPECT_EQ(findings[0].kind, emulator::Finding::Kind::out_of_bounds);
  EXPECT_EQ(findings[1].relation, emulator::Finding::Relation::warps);
  EXPECT_EQ(findings[1].site.thread.x, 1);
  EXPECT_EQ(findings[1].other.value().thread.x, 62);
  EXPECT_EQ(findings[1].other->block.x, 2);
  EXPECT_EQ(findings[2].relation, emulator::Finding::Relation::none);
}

}  // namespace
}  // namespace cushrink

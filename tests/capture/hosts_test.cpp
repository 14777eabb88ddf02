#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "capture/fixtures.h"
#include "helpers/command_line.h"
#include "helpers/paths.h"
#include "oracle/capture/capture_folder.h"
#include "oracle/toolchain/toolkit.h"

namespace cushrink::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Hosts : public CommandLineTest {
 protected:
  static std::string sample(const std::string& name) { return project_file("tests/capture/samples/" + name); }

  void stand_in(const std::string& name) { fs::copy(sample(name), folder_.path(), fs::copy_options::recursive); }

  // The report.
  nlohmann::json run(Words words, int status = 0) {
    words.emplace_back("--json");
    const ProcessResult result = cushrink(words);
    EXPECT_EQ(result.code, status) << result.err;
    said_ = result.err;
    return nlohmann::json::parse(result.out, nullptr, false);
  }

  void expect_cause(const nlohmann::json& report, const std::string& kind, const std::string& file, int first,
                    int last) const {
    ASSERT_TRUE(report.is_object()) << said_;
    EXPECT_EQ(report["cause"]["kind"], kind) << said_;
    EXPECT_EQ(report["cause"]["file"], file);
    EXPECT_GE(report["cause"]["line"], first);
    EXPECT_LE(report["cause"]["line"], last);
  }

  void capture_ptx(const std::string& body, std::uint32_t input) {
    fs::create_directory(folder_ / "bug");
    capture::write_capture(capture_of(ptx_with(body), launch_on(input)), folder_ / "bug");
  }

  void use_faulty_ptxas() { environment_["CUSHRINK_GPU_STAND_IN"] = sample("stand-in/widens-negation"); }

  std::string said_;
};

using LongHosts = Hosts;

constexpr const char* negation =
    "ld.global.u16 %h1, [%in];\nneg.s16 %h2, %h1;\ncvt.s32.s16 %r1, %h2;\nadd.s32 %r2, %r1, 5;\n"
    "xor.b32 %r3, %r2, %r0;\nst.global.u32 [%out], %r3;";

TEST_F(Hosts, PythonAsInputGetsTheCommandToType) {
  run({"reduce", "my test.py"}, 2);
  EXPECT_THAT(said_, HasSubstr("cushrink reduce --run 'python "));
}

TEST_F(Hosts, RunWithoutAGpuSaysWhatElseWorks) {
  run({"reduce", "--run", "touch ran", "--device", "emulator"}, 3);
  EXPECT_THAT(said_, HasSubstr("cushrink capture --run"));
  EXPECT_FALSE(fs::exists(folder_ / "ran"));
}

TEST_F(Hosts, AKernelWithoutMainIsToldOfRun) {
  run({"check", sample("cupy-race/kernel.cu")}, 2);
  EXPECT_THAT(said_, HasSubstr("has no main"));
}

TEST_F(LongHosts, ReducesASharedLibraryThatPythonLoads) {
  stand_in("ctypes");
  const nlohmann::json report =
      run({"reduce", "--build-debug", "make dbg=1", "--build-release", "make", "--run", "python3 test.py"});
  expect_cause(report, "shared-race", "kern.cu", 3, 4);
  EXPECT_EQ(report["verified"], true);
  EXPECT_LE(report["size"]["after"]["lines"], 20);
  EXPECT_THAT(read("cushrink-out/fixed.cu"), HasSubstr("__syncthreads"));
  EXPECT_THAT(read("cushrink-out/fix.patch"), HasSubstr("+++ b/kern.cu"));
  EXPECT_FALSE(fs::exists(folder_ / "libkern.so"));
}

TEST_F(Hosts, ConfirmsAFaultInTheUsersOwnCommand) {
  stand_in("ctypes");
  run({"check", "--build-release", "make", "--run", "python3 test.py", "--device", "emulator", "--fails-with",
       "^(?!127 0$)"});
  EXPECT_THAT(said_, HasSubstr("replaced by its fixed version, `python3 test.py` no longer fails"));
}

TEST_F(Hosts, SaysWhenNoKernelMatches) {
  stand_in("ctypes");
  run({"check", "--build-release", "make", "--run", "python3 test.py", "--kernel", "softmax"}, 2);
  EXPECT_THAT(said_, HasSubstr("no kernel that matches --kernel"));
}

TEST_F(LongHosts, FindsARaceBehindAMainInC) {
  expect_cause(run({"check", sample("c-and-cuda")}), "shared-race", "kern.cu", 3, 4);
}

TEST_F(LongHosts, FindsARaceInASubdirectory) {
  expect_cause(run({"check", sample("subdirectory")}), "shared-race", "lib/kern.cu", 3, 4);
}

TEST_F(LongHosts, BuildsFilesApartWhoseHeaderDiffersBetweenThem) {
  write("size.h",
        "#pragma once\n#ifdef ON_GPU\n__device__ inline int slot() { return 0; }\n#else\n"
        "inline int threads() { return 64; }\n#endif\nvoid fill(int threads);\n");
  write("fill.cu", R"(#define ON_GPU
#include "size.h"
__global__ void store(int *out) { out[slot()] = threadIdx.x; }
void fill(int threads) {
  int *out;
  cudaMallocManaged(&out, 4);
  store<<<1, threads>>>(out);
  cudaDeviceSynchronize();
})");
  write("main.cpp", "#include \"size.h\"\nint main() { fill(threads()); }\n");
  expect_cause(run({"check", "fill.cu", "main.cpp"}), "global-race", "fill.cu", 3, 3);
  write("main.cpp", "int main() { undeclared(); }\n");
  run({"check", "fill.cu", "main.cpp"}, 2);
  EXPECT_THAT(said_, ::testing::HasSubstr("neither build compiles"));
}

TEST_F(LongHosts, TakesANewerStandardOnTheHost) { run({"check", sample("newer-host-standard")}, 1); }

TEST_F(LongHosts, HandsOptionsToCMake) {
  stand_in("c-and-cuda");
  write("CMakeLists.txt", read("CMakeLists.txt") + "if(NOT WANTED)\nmessage(FATAL_ERROR unwanted)\nendif()\n");
  run({"capture", ".", "--cmake-arg=-DWANTED=ON"});
  EXPECT_TRUE(fs::exists(folder_ / "cushrink-capture/kernel-0-launch-0.cbor"));
}

TEST_F(LongHosts, RecordsEachRankOfMpi) {
  if (!find_program("mpicxx")) GTEST_SKIP() << "no MPI";
  stand_in("mpi");
  const Words job{"--build-release", "make", "--run",
                  "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 2 ./app"};
  const nlohmann::json index = run({"capture", job[0], job[1], job[2], job[3], "-o", "bug"});
  EXPECT_EQ(index["kernels"][0]["launches"][1]["process"], 1) << said_;
  expect_cause(run({"check", "bug"}), "shared-race", "kern.cu", 3, 4);
}

TEST_F(Hosts, FindsTheRaceInACaptureOfCuPy) {
  const nlohmann::json report = run({"check", sample("cupy-race/captured")});
  expect_cause(report, "shared-race", "kernel.cu", 8, 8);
  EXPECT_THAT(report["cause"]["fixes"][0]["patch"].get<std::string>(), HasSubstr("+++ b/kernel.cu"));
}

TEST_F(Hosts, SaysThatAnOverrunInsideATensorIsOfLogic) {
  use_faulty_ptxas();
  run({"check", sample("triton-overrun/captured")}, 1);
  EXPECT_THAT(said_, HasSubstr("both builds fail alike, and the fault is probably in the program's logic"));
}

TEST_F(Hosts, NamesTheLineOfPythonOfAMiscompileInTriton) {
  use_faulty_ptxas();
  expect_cause(run({"check", sample("triton-miscompile/captured")}), "miscompile", "test.py", 17, 17);
}

TEST_F(Hosts, ClaimsNothingOfPtxasWithoutAGpu) {
  capture_ptx(negation, 0x8000);
  run({"check", "bug", "--device", "emulator"}, 1);
  EXPECT_THAT(said_, HasSubstr("only a GPU can compare"));
  EXPECT_THAT(said_, Not(HasSubstr("fail alike")));
}

TEST_F(LongHosts, ReducesAMiscompileOfPtx) {
  use_faulty_ptxas();
  capture_ptx(negation, 0x8000);
  const nlohmann::json report = run({"reduce", "bug"});
  expect_cause(report, "miscompile", "kernel.ptx", 15, 15);
  EXPECT_EQ(report["verified"], true);
  EXPECT_THAT(read("cushrink-out/repro.ptx"), HasSubstr("neg.s16"));
  EXPECT_THAT(read("cushrink-out/repro.ptx"), Not(HasSubstr("xor")));
  EXPECT_THAT(read("cushrink-out/repro.cu"), HasSubstr("cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1,"));
}

TEST_F(Hosts, DoesNotBlamePtxasWhereTheInputsHideItsFault) {
  use_faulty_ptxas();
  capture_ptx(negation, 7);
  run({"check", "bug"}, 1);
}

TEST_F(Hosts, BlamesARaceInPtxBeforePtxas) {
  use_faulty_ptxas();
  capture_ptx(std::string(negation) + "\nld.param.u64 %out, [second];\nst.global.u32 [%out], %r3;", 0x8000);
  expect_cause(run({"check", "bug"}), "global-race", "kernel.ptx", 19, 21);
}

TEST_F(Hosts, LooksFirstAtAKernelThatCrashedAndThenAtOneThatRaces) {
  for (const int error : {0, 716}) {
    capture::Capture both = capture_of(ptx_with("st.global.u32 [%out+2], %r0;"), launch_on(0));
    both.kernels[0].launches[0].error = error;
    const std::string racing = "ld.param.u64 %out, [second];\nst.global.u32 [%out], %r0;";
    both.kernels.push_back(capture_of(ptx_with(racing), launch_on(0)).kernels[0]);
    const std::string name = "bug" + std::to_string(error);
    fs::create_directory(folder_ / name);
    capture::write_capture(both, folder_ / name);
    EXPECT_EQ(run({"check", name, "--device", "emulator"})["cause"]["kind"], error == 0 ? "global-race" : "misaligned");
  }
}

TEST_F(Hosts, TriesAFileOfPtxOnACapturedLaunch) {
  capture_ptx("", 7);
  write("mine.ptx", ptx_with("st.global.u32 [%out+4], %r0;"));
  expect_cause(run({"check", "bug", "mine.ptx", "--device", "emulator"}), "out-of-bounds", "mine.ptx", 14, 14);
}

TEST_F(LongHosts, RecordsGraphsClustersAndCrashesOnAGpu) {
  if (gpus().empty()) GTEST_SKIP() << "no GPU";
  stand_in("launches");
  const nlohmann::json index = run({"capture", "--build-release", "nvcc -arch=native launches.cu", "--arg", "crash"});
  ASSERT_EQ(index["kernels"].size(), 5) << said_;
  EXPECT_EQ(index["kernels"][0]["launches"][0]["number"], 5);
  EXPECT_EQ(index["kernels"][0]["launches"][0]["error"], 700);
}

}  // namespace
}  // namespace cushrink::testing

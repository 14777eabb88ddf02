#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "helpers/command_line.h"
#include "helpers/paths.h"
#include "helpers/waiting.h"
#include "oracle/toolchain/toolkit.h"

namespace cushrink::testing {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;

const std::string over_wide_shift = program_with("p[threadIdx.x] = 1 << n;");

class CorpusCommand : public CommandLineTest {
 protected:
  void write_programs_to_cover() const {
    write("in/atomic.cu", "#include \"add.h\"\n__global__ void k(int* p) { ADD(p); }\n");
    write("in/add.h", "#define ADD(p) atomicAdd(p, 1)\n");
    write("in/less.cu", "__global__ void k() {}\n");
    write("in/it's $(odd)/root.cu", "__global__ void k(float* p) { *p = sqrtf(*p); }\n");
    write("in/broken.cu", "}\n");
  }

  // An nvcc that adds its parent's number to the file "waiting", and compiles only once the file "go" is there.
  void write_gated_nvcc() const {
    write("nvcc", "#!/bin/sh\ngate=" + folder_.path().string() + R"(
[ "$1" = -ptx ] && echo $PPID >> $gate/waiting && until [ -e $gate/go ]; do sleep 0.1; done
exec )" + shell_join({toolkit({}).nvcc}) +
                      " \"$@\"\n");
  }

  Words waiting() const { return shell_split(read("waiting")); }
};

TEST_F(CorpusCommand, GroupsReplaysAndDoesNothingTwice) {
  write("in/a.cu", over_wide_shift);
  write("in/more/b.cu", "__device__ int unused(int x) { return x + 1; }\n" + program_with("p[threadIdx.x] = 5 << n;"));
  write("in/same.cu", over_wide_shift);
  write("in/clean.cu", program_with("p[threadIdx.x] = n;"));
  write("in/broken.cu", "}\n");
  const Words minimize = {"corpus", "minimize", "in", "-o", "out", "--device", "emulator"};
  const ProcessResult first = cushrink(minimize);
  ASSERT_EQ(first.code, 0) << first.err;
  const json corpus = read_json("out/corpus.json");
  EXPECT_EQ(corpus["format"], 1);
  ASSERT_EQ(corpus["groups"].size(), 1);
  EXPECT_EQ(corpus["groups"][0]["cause"]["kind"], "shift-out-of-range");
  EXPECT_EQ(corpus["groups"][0]["members"], json({"a.cu", "more/b.cu", "same.cu"}));
  EXPECT_EQ(corpus["clean"], json({"clean.cu"}));
  EXPECT_EQ(corpus["errors"], json({"broken.cu"}));
  EXPECT_THAT(read("out/index.html"), HasSubstr(R"(href="bugs/shift-out-of-range-1/report.html")"));
  EXPECT_EQ(std::distance(fs::recursive_directory_iterator(folder_ / "in"), {}), 6);

  write("out/bugs/shift-out-of-range-1/notes.txt", "mine");
  EXPECT_THAT(cushrink(minimize).err, HasSubstr("0 programs to do"));
  EXPECT_EQ(read("out/bugs/shift-out-of-range-1/notes.txt"), "mine");
  EXPECT_EQ(read_json("out/corpus.json"), corpus);

  EXPECT_EQ(cushrink({"corpus", "replay", "out"}).code, 0);
  EXPECT_THAT(read("out/replay.xml"), AllOf(HasSubstr(R"(tests="1" failures="1")"), HasSubstr("<failure message=")));
  write("out" / fs::path(corpus["groups"][0]["reproducer"]), read("in/clean.cu"));
  EXPECT_EQ(cushrink({"corpus", "replay", "out", "--junit", "fixed.xml"}).code, 1);
  EXPECT_THAT(read("fixed.xml"), HasSubstr(R"(tests="1" failures="0")"));
}

TEST_F(CorpusCommand, CoversEveryFeatureAndRedoesOnlyWhatChanged) {
  write_programs_to_cover();
  const Words cover = {"corpus", "minimize", "in", "-o", "out", "--cover"};
  ASSERT_EQ(cushrink(cover).code, 0);
  EXPECT_EQ(read_json("out/corpus.json")["cover"]["kept"], json({"atomic.cu", "it's $(odd)/root.cu"}));
  EXPECT_EQ(read("out/cover/add.h"), read("in/add.h"));

  write("in/add.h", "#define ADD(p)\n");
  write("out/cover/notes.txt", "mine");
  EXPECT_THAT(cushrink(cover).err, HasSubstr("1 program to do, 3 done before"));
  EXPECT_EQ(read_json("out/corpus.json")["cover"]["kept"], json({"it's $(odd)/root.cu"}));
  EXPECT_FALSE(fs::exists(folder_ / "out/cover/atomic.cu"));
  EXPECT_EQ(read("out/cover/notes.txt"), "mine");
}

TEST_F(CorpusCommand, AHangCostsOnlyItsOwnEntry) {
  write("in/hangs.cu", "__global__ void k() {}\n");
  write("in/ready.ptx", ".version 9.0\n.target sm_90\n.address_size 64\n.visible .entry k() {\nret;\n}\n");
  write_gated_nvcc();
  const ProcessResult result =
      cushrink({"corpus", "minimize", "in", "--cover", "--nvcc", "./nvcc", "--program-time-limit", "5s", "--json"});
  EXPECT_EQ(result.code, 0) << result.err;
  EXPECT_EQ(json::parse(result.out)["cover"]["kept"], json({"ready.ptx"}));
  EXPECT_EQ(json::parse(result.out)["messages"], json({{"hangs.cu", "no verdict after 5.0 s"}}));
}

TEST_F(CorpusCommand, RefusesToMixWithOtherFiles) {
  write("in/a.cu", over_wide_shift);
  write("mine/bugs/notes.txt", "precious");
  for (const char* output : {"in", "in/out", "mine"}) {
    EXPECT_EQ(cushrink({"corpus", "minimize", "in", "-o", output, "--force"}).code, 2) << output;
  }
  EXPECT_EQ(read("mine/bugs/notes.txt"), "precious");
  EXPECT_FALSE(fs::exists(folder_ / "in/out"));
  EXPECT_EQ(cushrink({"corpus", "minimize", "mine"}).code, 2);
  EXPECT_EQ(cushrink({"corpus", "replay", "mine"}).code, 2);
}

// The stand-ins answer as Slurm's manual says for -M, with arrays of at most 2 and one array queued at a time.
TEST_F(CorpusCommand, FitsAnotherClusterWithSmallLimits) {
  for (const char* name : {"a", "b", "c"})
    write(std::string("in/") + name + ".ptx",
          std::string(".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry ") + name + "() {\nret;\n}\n");
  write("bin/sbatch", R"sh(#!/bin/sh
for word; do case $word in --array=0-*) last=${word#*0-} ;; esac; done
[ "$last" -lt 2 ] || { echo 'sbatch: error: Invalid job array specification' >&2; exit 1; }
[ ! -e queued ] || { echo 'sbatch: error: QOSMaxSubmitJobPerUserLimit' >&2; exit 1; }
cp "$word" queued; echo "$last" >> arrays; echo '7;far'
)sh");
  write("bin/squeue", R"sh(#!/bin/sh
case " $* " in *' -Mfar '*) echo 'CLUSTER: far' ;; *) echo 'Invalid job id specified' >&2; exit 1 ;; esac
[ -e queued ] || exit 0
for task in $(seq 0 "$(tail -n 1 arrays)"); do SLURM_ARRAY_TASK_ID=$task SLURM_CPUS_ON_NODE=1 sh queued; done
rm queued; echo 7_0
)sh");
  write("bin/scancel", "#!/bin/sh\n");
  environment_["PATH"] = (folder_ / "bin").string() + ":" + std::getenv("PATH");
  const ProcessResult result =
      cushrink({"corpus", "minimize", "in", "-o", "out", "--cover", "--slurm", "--sbatch=-Mfar"});
  EXPECT_EQ(result.code, 0) << result.err;
  EXPECT_THAT(result.err, AllOf(HasSubstr("[3/3]"), ::testing::Not(HasSubstr("again"))));
  EXPECT_EQ(read("arrays"), "0\n0\n0\n");
}

class WithSlurm : public CorpusCommand {
 protected:
  void SetUp() override {
    if (::geteuid() != 0 || !fs::exists("/usr/sbin/slurmctld")) GTEST_SKIP() << "needs root and Slurm's daemons";
    environment_["SLURM_CONF"] = folder_ / "slurm/slurm.conf";
    daemons_.emplace(Command{{project_file("tests/corpus/private-slurm"), folder_ / "slurm"}});
    ASSERT_TRUE(
        eventually([&] { return fs::exists(folder_ / "slurm/node.pid") && slurm("sinfo -h -o%t") == "idle\n"; }));
    write_gated_nvcc();
  }

  void TearDown() override {
    if (!daemons_) return;
    slurm("scancel --partition=all");
    EXPECT_TRUE(eventually([&] { return slurm("squeue -h").empty(); }));
  }

  std::string slurm(const std::string& line) const {
    return run({.arguments = shell_split(line), .environment = environment_}).out;
  }

  std::optional<Child> daemons_;
};

TEST_F(WithSlurm, GivesTheLocalResultThoughTasksAreKilledRequeuedAndOutOfTime) {
  write_programs_to_cover();
  const auto child = start({"corpus", "minimize", "in", "-o", "o ut%j", "--cover", "--nvcc", "./nvcc", "--slurm"});
  ASSERT_TRUE(eventually([&] { return waiting().size() == 4; })) << read("log");
  const Words tasks = shell_split(slurm("squeue -h -r -o%i"));
  slurm("scancel --signal=KILL --full " + tasks[0]);
  slurm("scontrol requeue " + tasks[1]);
  slurm("scancel --signal=USR1 --batch " + tasks[2]);
  ASSERT_TRUE(eventually([&] { return waiting().size() == 6; })) << slurm("squeue");
  write("go", "");
  EXPECT_EQ(exit_status(*child), 0) << read("log");
  EXPECT_THAT(read("log"), HasSubstr("Submitted 1 task again"));

  ASSERT_EQ(cushrink({"corpus", "minimize", "in", "-o", "local", "--cover", "--nvcc", "./nvcc"}).code, 0);
  EXPECT_EQ(read("o ut%j/corpus.json"), read("local/corpus.json"));
}

TEST_F(WithSlurm, CtrlCCancelsTheJobs) {
  write("in/a.cu", over_wide_shift);
  const auto child =
      start({"corpus", "minimize", "in", "--cover", "--nvcc", "./nvcc", "--slurm", "--sbatch", "--comment='a b'"});
  ASSERT_TRUE(eventually([&] { return waiting().size() == 1; })) << read("log");
  EXPECT_EQ(slurm("squeue -h -o%k"), "a b\n");
  ::kill(child->id(), SIGINT);
  EXPECT_EQ(exit_status(*child), 130);
  EXPECT_EQ(read_json("cushrink-out/corpus.json")["pending"], json({"a.cu"}));
  EXPECT_TRUE(eventually([&] { return slurm("squeue -h").empty() && !is_alive(std::stoi(waiting().front())); }));

  const ProcessResult refused = cushrink({"corpus", "minimize", "in", "--slurm", "--sbatch=--partition=none"});
  EXPECT_EQ(refused.code, 3);
  EXPECT_THAT(refused.err, HasSubstr("invalid partition"));
}

TEST_F(WithSlurm, ARequeuedReductionGoesOnFromItsCheckpoint) {
  write("a.cu", over_wide_shift);
  const auto child = start({"reduce", "a.cu", "-o", "out", "--slurm", "--sbatch", "-c 2", "--device", "emulator"});
  ASSERT_TRUE(eventually([&] { return read("out/slurm/reduction.log").find("reducing") != std::string::npos; }));
  slurm("scancel --signal=USR1 --batch --partition=all");
  EXPECT_EQ(exit_status(*child), 0) << read("log");
  EXPECT_THAT(read("log"), HasSubstr("a shift out of range at a.cu:3"));
  EXPECT_EQ(read_json("out/report.json")["verified"], true);
  const std::string log = read("out/slurm/reduction.log");
  ASSERT_THAT(log, HasSubstr("interrupted"));
  EXPECT_EQ(log.find("isolating", log.find("interrupted")), std::string::npos) << log;
}

}  // namespace
}  // namespace cushrink::testing

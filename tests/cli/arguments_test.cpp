#include <gmock/gmock.h>

#include "cli/invocation.h"
#include "cli/progress_display.h"
#include "oracle/toolchain/toolkit.h"
#include "support/errors.h"
#include "support/files.h"

namespace cushrink {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Verb = Invocation::Verb;

Invocation parse(const std::string& line) { return parse_arguments(shell_split(line)).value(); }

TEST(Arguments, ReduceIsTheDefaultVerb) {
  const Invocation invocation = parse("-j 3 a.cu b.cu -- -Iinclude --json");
  EXPECT_EQ(invocation.verb, Verb::reduce);
  EXPECT_THAT(invocation.job.inputs, ElementsAre("a.cu", "b.cu"));
  EXPECT_EQ(invocation.job.folder, "cushrink-out");
  EXPECT_EQ(invocation.job.settings.jobs, 3);
  EXPECT_THAT(invocation.job.settings.common_flags, ElementsAre("-Iinclude", "--json"));
  EXPECT_FALSE(invocation.json);
}

TEST(Arguments, ValuesMayLookLikeOptionsVerbsOrLists) {
  const Settings settings =
      parse(
          R"(--arg check --arg -v --arg -- --arg '' --arg [1,2] --debug-flags '-G -DA="b c"' --release-flags '' a.cu)")
          .job.settings;
  EXPECT_THAT(settings.arguments, ElementsAre("check", "-v", "--", "", "[1,2]"));
  EXPECT_THAT(settings.debug.flags, ElementsAre("-G", "-DA=b c"));
  EXPECT_THAT(settings.release.flags, ElementsAre());
}

TEST(Arguments, OptionsMayComeBeforeTheVerb) {
  const Invocation invocation = parse("--device emulator check a.cu --debug-nvcc old --nvcc new");
  EXPECT_EQ(invocation.verb, Verb::check);
  EXPECT_EQ(invocation.job.folder, "");
  EXPECT_EQ(invocation.job.settings.device, DeviceChoice::emulator);
  EXPECT_EQ(invocation.job.settings.debug.nvcc, "old");
  EXPECT_EQ(invocation.job.settings.release.nvcc, "new");
}

TEST(Arguments, AnExecutableWithMoreFilesIsTheCReduceForm) {
  const ScratchFolder folder;
  for (const char* name : {"test", "main.cu"}) {
    write_file(folder / name, "");
    fs::permissions(folder / name, fs::perms::owner_all);
  }
  const Invocation invocation = parse("--n 4 --timeout 30 --tidy " + (folder / "test").string() + " a.c b.h");
  EXPECT_EQ(invocation.verb, Verb::script);
  EXPECT_EQ(invocation.script.test, folder / "test");
  EXPECT_THAT(invocation.script.files, ElementsAre("a.c", "b.h"));
  EXPECT_EQ(invocation.script.jobs, 4);
  EXPECT_EQ(invocation.script.timeout, Seconds(30));
  EXPECT_EQ(parse((folder / "test").string()).verb, Verb::reduce);
  EXPECT_EQ(parse((folder / "main.cu").string() + " b.cu").verb, Verb::reduce);
  EXPECT_EQ(parse("--arg " + (folder / "test").string() + " a.cu b.cu").verb, Verb::reduce);
  EXPECT_THAT(parse("-c 'grep x a.c' a.c").script.files, ElementsAre("a.c"));
}

TEST(Arguments, PassesSbatchOptionsThrough) {
  const Invocation invocation = parse("corpus minimize in --sbatch '-p gpu -t 5' --slurm --sbatch=--gpus=1");
  EXPECT_EQ(invocation.verb, Verb::minimize);
  EXPECT_EQ(invocation.corpus.input, "in");
  EXPECT_THAT(invocation.slurm.value().sbatch_options, ElementsAre("-p", "gpu", "-t", "5", "--gpus=1"));
}

TEST(Arguments, EachMistakeIsNamed) {
  const std::map<std::string, std::string> mistakes = {
      {"", "no input"},

      {"a.cu -O3", "Flags for nvcc go after --"},
      {"a.cu -j 0", "--jobs"},
      {"a.cu --device tpu", "--device"},
      {"a.cu --time-limit soon", "'soon' is not a duration"},
      {"a.cu --tolerance -1", "--tolerance"},
      {"a.cu --stdin missing.txt", "missing.txt"},
      {"a.cu --remove-pass nothing", "no pass is named 'nothing'"},
      {"a.cu --sbatch=-t5", "--slurm"},
      {"a.cu --debug-flags \"'\"", "never closed"},

      {"resume out -- -O3", "words after --"},
      {"script test.sh", "the files to reduce"},
      {"corpus", "cushrink corpus --help"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { parse(mistake.first); }, ThrowsMessage<UsageError>(HasSubstr(mistake.second))) << mistake.first;
  }
}

TEST(Duration, HasUnits) {
  const std::map<std::string, double> good = {{"90", 90},    {"90s", 90},     {"1.5m", 90},
                                              {"8h", 28800}, {"1h30m", 5400}, {"2d", 172800}};
  for (const auto& [text, seconds] : good) EXPECT_EQ(parse_duration(text), Seconds(seconds)) << text;
  for (const char* text : {"", "0", "-5s", "s", "5x", "1h30", "inf", "nan", "1e3", "1.2.3"}) {
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
  }
}

TEST(ProgressDisplay, WritesAFewPlainLinesOffATerminal) {
  const ScratchFolder folder;
  std::FILE* stream = std::fopen((folder / "log").c_str(), "w");
  ProgressDisplay display(stream, false);
  const Listener listener = display.listener();
  listener.progress({.stage = "examining"});
  listener.note("Running on the GPU.");
  for (const auto& [seconds, tokens] : std::map<double, std::size_t>{{1, 900}, {2, 500}, {4, 240}, {30, 240}}) {
    listener.progress({"reducing", "inline", {900, 80}, {tokens, 31}, 0, 58, seconds});
  }
  std::fclose(stream);
  EXPECT_EQ(read_file(folder / "log"), R"([0.0 s] examining
Running on the GPU.
[1.0 s] reducing: 900 of 900 tokens, 31 lines, 58 candidates/s, inline
[4.0 s] reducing: 240 of 900 tokens, 31 lines, 58 candidates/s, inline
)");
}

TEST(Progress, GivesNoShareOfAProgramThatItsHeadersHaveGrown) {
  Progress progress;
  progress.stage = "verifying";
  progress.before = {900, 31};
  progress.now = {32000, 4000};
  EXPECT_EQ(progress_text(progress), "[0.0 s] verifying: 32000 tokens, 4000 lines");
  progress.stage = "isolating";
  progress.pass = "recording launch 7";
  EXPECT_EQ(progress_text(progress), "[0.0 s] isolating (recording launch 7): 32000 tokens, 4000 lines");
}

TEST(Settings, ResolvingMakesPathsAbsoluteAndSettlesTheArchitecture) {
  const Settings settings = resolve({.device = DeviceChoice::emulator,
                                     .common_flags = {"-Iinc/a", "-isystem", "../b", "-DN=2", "-std=c++20", "-lm"},
                                     .working_folder = "/home/x"});
  EXPECT_THAT(nvcc_flags(settings, Side::release),
              ElementsAre("-O3", "-I/home/x/inc/a", "-isystem=/home/b", "-DN=2", "-std=c++20", "-lm", "-arch=sm_90"));
  EXPECT_THAT(dialect_of(settings).flags, ElementsAre("-I/home/x/inc/a", "-isystem", "/home/b", "-DN=2", "-std=c++20"));
  EXPECT_TRUE(fs::exists(toolkit(settings.debug.nvcc).include_folder / "cuda_runtime.h"));
}

TEST(Settings, TheUsersArchitectureStands) {
  const Settings settings = resolve({.common_flags = {"-gencode", "arch=compute_80,code=sm_80"}});
  EXPECT_EQ(settings.architecture, "sm_80");
  EXPECT_THAT(nvcc_flags(settings, Side::release), ElementsAre("-O3", "-gencode", "arch=compute_80,code=sm_80"));
}

}  // namespace
}  // namespace cushrink

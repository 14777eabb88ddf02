#include "support/process.h"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "helpers/waiting.h"
#include "support/confinement.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/stop.h"

namespace cushrink {
namespace {

using ::testing::ElementsAre;
using testing::eventually;
using ::testing::HasSubstr;
using testing::is_alive;
using ::testing::ThrowsMessage;
using End = ProcessResult::End;

Command shell(const std::string& script) { return {.arguments = {"sh", "-c", script}}; }

TEST(Run, GivesOutputAndStatus) {
  const ProcessResult result = run(shell("echo out; echo err >&2; exit 3"));
  EXPECT_EQ(result.out, "out\n");
  EXPECT_EQ(result.err, "err\n");
  EXPECT_EQ(result.end, End::exited);
  EXPECT_EQ(result.code, 3);
}

TEST(Run, NamesTheSignalAndAllowsNoCoreDump) {
  const ProcessResult result = run(shell("ulimit -H -c; kill -SEGV $$"));
  EXPECT_EQ(result.end, End::signalled);
  EXPECT_EQ(result.code, SIGSEGV);
  EXPECT_EQ(result.out, "0\n");
}

TEST(Run, UsesTheFolderEnvironmentAndInput) {
  const ScratchFolder folder;
  write_file(folder / "in", "text");
  Command command = shell("pwd; echo $HOME; cat");
  command.folder = folder.path();
  command.environment = {{"HOME", "a home"}};
  command.input = folder / "in";
  EXPECT_EQ(run(command).out, folder.path().string() + "\na home\ntext");
  EXPECT_EQ(run(shell("cat")).out, "");
}

TEST(Run, SaysWhyAProgramCannotStart) {
  const ScratchFolder folder;
  EXPECT_THAT([] { run({.arguments = {"no-such-program"}}); }, ThrowsMessage<EnvironmentError>(HasSubstr("PATH")));
  EXPECT_THAT([&] { run({.arguments = {folder / "absent"}}); },
              ThrowsMessage<EnvironmentError>(HasSubstr("absent: No such file")));
  EXPECT_THROW(run({.arguments = {"true"}, .folder = folder / "absent"}), EnvironmentError);
}

TEST(Run, EnforcesTheTimeLimitOnTheWholeGroup) {
  Command command = shell("sleep 100 & echo $!; wait");
  command.time_limit = Seconds(0.5);
  const ProcessResult result = run(command);
  EXPECT_EQ(result.end, End::time_limit);
  EXPECT_TRUE(eventually([&] { return !is_alive(std::stoi(result.out)); }));
}

TEST(Run, KeepsToALimitThatIsSetOnTheWay) {
  Command command = shell("echo started; sleep 100");
  bool has_started = false;
  command.take_output = [&](std::string_view out, std::string_view) { has_started |= !out.empty(); };
  command.is_overdue = [&](Seconds) { return has_started; };
  EXPECT_EQ(run(command).end, End::time_limit);
  EXPECT_TRUE(has_started);
}

TEST(Run, DoesNotWaitForABackgroundProcess) {
  const ProcessResult result = run(shell("sleep 1000 & echo $!"));
  EXPECT_TRUE(result.succeeded());
  EXPECT_TRUE(eventually([&] { return !is_alive(std::stoi(result.out)); }));
}

TEST(Run, EndsProcessesThatLeftItsGroupOrItsSession) {
  const ProcessResult result = run(shell(R"sh(cd $TMPDIR; : > left; escape='echo $$ >> left; exec sleep 1000'
    setsid sh -c "$escape" & env -i timeout 1000 sh -c "$escape" &
    until [ "$(wc -l < left)" = 2 ]; do sleep 0.01; done; cat left)sh"));
  ASSERT_EQ(shell_split(result.out).size(), 2);
  for (const std::string& id : shell_split(result.out))
    EXPECT_TRUE(eventually([&] { return !is_alive(std::stoi(id)); }));
}

TEST(Run, PassesArgumentsAndEnvironmentAsTheyAre) {
  const Command command{
      .arguments = {"sh", "-c", R"(printf '<%s>' "$@" "$HO" "$HOME" "${E-unset}")", "sh", "", "\"a b\"", "c d"},
      .environment = {{"HO", "a=b:c"}, {"HOME", ":"}, {"E", ""}}};
  EXPECT_EQ(run(command).out, "<><\"a b\"><c d><a=b:c><:><>");
}

TEST(Run, CapsOutput) {
  const ProcessResult result = run({.arguments = {"yes"}, .output_limit = 1000});
  EXPECT_EQ(result.end, End::output_limit);
  EXPECT_EQ(result.out.size(), 1000);
}

TEST(Run, CountsTheMemoryOfGrandchildren) {
  Command command = shell("dd if=/dev/zero bs=64M count=1 | sleep 100");
  command.memory_limit = 32 << 20;
  EXPECT_EQ(run(command).end, End::memory_limit);
}

TEST(Run, RemovesTheTemporaryFilesOfAKilledCommand) {
  const std::string file = run(shell("printf %s $(mktemp); kill -KILL $$")).out;
  ASSERT_NE(file, "");
  EXPECT_FALSE(fs::exists(file));
}

TEST(Run, ConfinesWrites) {
  if (!can_confine_writes()) GTEST_SKIP() << "no Landlock";
  const ScratchFolder inside;
  const ScratchFolder outside;
  write_file(outside / "kept", "text");
  const ProcessResult result =
      run({.arguments = {"sh", "-c", "echo >$0/new; echo >$0/kept; rm $0/kept; echo >/dev/null && mv $(mktemp) own",
                         outside.path()},
           .folder = inside.path(),
           .confine_writes = true});
  EXPECT_TRUE(result.succeeded());
  EXPECT_TRUE(fs::exists(inside / "own"));
  EXPECT_FALSE(fs::exists(outside / "new"));
  EXPECT_EQ(read_file(outside / "kept"), "text");
}

TEST(Run, ManyThreadsRunFreshScriptsAndLeakNoDescriptor) {
  std::vector<std::jthread> threads(6);
  for (auto& thread : threads) {
    thread = std::jthread([] {
      for (int i = 0; i < 20; ++i) {
        const ScratchFolder folder;
        write_file(folder / "test", "#!/bin/sh\nexec ls /proc/self/fd\n");
        fs::permissions(folder / "test", fs::perms::owner_all);
        EXPECT_EQ(run({.arguments = {folder / "test"}}).out, "0\n1\n2\n3\n");
      }
    });
  }
}

TEST(Run, EndsOnAStop) {
  stop_after(Seconds(0.05));
  EXPECT_THROW(run(shell("sleep 1000")), Stopped);
  EXPECT_EQ(stop_reason(), StopReason::time_limit);
  request_stop(StopReason::none);
  EXPECT_TRUE(run(shell("true")).succeeded());
}

TEST(RunDeathTest, GrandchildrenAndScratchGoWhenWeAreKilled) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const ScratchFolder folder;
  ::setenv("CUSHRINK_TEST_RECORD", (folder / "record").c_str(), 0);
  EXPECT_EXIT(
      run(shell(R"(setsid sh -c 'echo $$ $TMPDIR >$CUSHRINK_TEST_RECORD; kill -KILL $0; sleep 1000' $PPID & wait)")),
      ::testing::KilledBySignal(SIGKILL), "");
  ::unsetenv("CUSHRINK_TEST_RECORD");
  int grandchild = 0;
  fs::path scratch;
  ASSERT_TRUE(std::ifstream(folder / "record") >> grandchild >> scratch);
  EXPECT_TRUE(eventually([&] { return !is_alive(grandchild) && !fs::exists(scratch.parent_path()); }));
}

TEST(FilesDeathTest, AKillLeavesNoDraft) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const ScratchFolder folder;
  ::setenv("CUSHRINK_TEST_FILE", (folder / "file").c_str(), 0);
  const auto die_writing = [] {
    const rlimit small{4096, 4096};
    const rlimit none{0, 0};
    ::setrlimit(RLIMIT_FSIZE, &small);
    ::setrlimit(RLIMIT_CORE, &none);
    replace_file(std::getenv("CUSHRINK_TEST_FILE"), std::string(8192, 'x'));
  };
  EXPECT_EXIT(die_writing(), ::testing::KilledBySignal(SIGXFSZ), "");
  ::unsetenv("CUSHRINK_TEST_FILE");
  EXPECT_TRUE(eventually([&] { return fs::is_empty(folder.path()); }));
}

TEST(ShellWords, SurviveARealShellAndSplitting) {
  const std::vector<std::string> words{"a b", "", "it's", "$HOME", "`id`;", "\\\"", "é\n", "-O3"};
  EXPECT_EQ(run(shell("printf '<%s>' " + shell_join(words))).out, "<a b><><it's><$HOME><`id`;><\\\"><é\n><-O3>");
  EXPECT_EQ(shell_split(shell_join(words)), words);
}

TEST(ShellWords, SplitAsFlagsAreWritten) {
  EXPECT_THAT(shell_split(R"( -O3  -DNAME="a \"b\" \n" c\ d)"), ElementsAre("-O3", R"(-DNAME=a "b" \n)", "c d"));
  EXPECT_THROW(shell_split("-D'a"), UsageError);
}

TEST(UsableCores, AreWithinTheMachine) {
  EXPECT_GE(usable_cores(), 1);
  EXPECT_LE(usable_cores(), std::thread::hardware_concurrency());
}

TEST(Files, ReplacingKeepsTheModeAndLeavesNoDraft) {
  const ScratchFolder folder;
  write_file(folder / "file", "old");
  fs::permissions(folder / "file", fs::perms::owner_all);
  replace_file(folder / "file", std::string("n\0w", 3));
  EXPECT_EQ(read_file(folder / "file"), std::string("n\0w", 3));
  EXPECT_EQ(fs::status(folder / "file").permissions(), fs::perms::owner_all);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, ErrorsNameTheFileAndTheReason) {
  EXPECT_THAT([] { write_file("/dev/full", "x"); }, ThrowsMessage<EnvironmentError>(HasSubstr("full: No space")));
  EXPECT_THAT([] { read_file("/"); }, ThrowsMessage<EnvironmentError>(HasSubstr("Is a directory")));
}

}  // namespace
}  // namespace cushrink

#include <gmock/gmock.h>

#include <random>

#include "reducer/job/job.h"
#include "report/report.h"
#include "source/diff.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/stop.h"

namespace cushrink::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Script : public ::testing::Test {
 protected:
  void SetUp() override { fs::current_path(folder_.path()); }
  void TearDown() override {
    fs::current_path(home_);
    request_stop(StopReason::none);
  }

  void add(const fs::path& file, const std::string& bytes) {
    fs::create_directories(folder_ / file.parent_path());
    write_file(file, bytes);
    options_.files.push_back(file);
  }
  Report reduce_with(const std::string& command) {
    options_.command = command;
    return reduce_with_script(options_, {.note = [&](const std::string& note) { notes_ += note; }});
  }

  fs::path home_ = fs::current_path();
  ScratchFolder folder_;
  ScriptOptions options_{.jobs = 2};
  std::string notes_;
};

TEST_F(Script, ReducesInPlaceAndKeepsTheOriginal) {
  const std::string original = "one\ntwo bug\nthree\n";
  add("a b.txt", original);
  write_file("test", "test $# = 0 && grep -qw bug 'a b.txt'\n");  // No #! line.
  fs::permissions("test", fs::perms::owner_all);
  options_.test = "test";
  const Report report = reduce_with("");
  EXPECT_EQ(token_hash(read_file("a b.txt")), token_hash("bug"));
  EXPECT_EQ(read_file("a b.txt.orig"), original);
  EXPECT_TRUE(report.finished);
  EXPECT_EQ(report.before.tokens, 4);
  EXPECT_EQ(report.after.tokens, 1);
  EXPECT_GT(report.candidates.accepted, 0);
}

TEST_F(Script, GoesRoundSeveralFilesUntilNoneShrinks) {
  add("large.txt", "bug\ndeclaration\npadding\n");
  add("sub/small.txt", "use\n");
  options_.tidy = true;
  reduce_with("grep -q bug large.txt && { ! grep -q use sub/small.txt || grep -q declaration large.txt; }");
  EXPECT_EQ(read_file("large.txt"), "bug\n");
  EXPECT_EQ(read_file("sub/small.txt"), "");
  EXPECT_FALSE(fs::exists("large.txt.orig"));
}

TEST_F(Script, KeepsLineEndsAndEncoding) {
  add("a.c", "\xEF\xBB\xBFint a;\r\n// caf\xE9\r\nint b;\r\nint c;");
  reduce_with("LC_ALL=C grep -q $'caf\\xE9\\r' a.c && grep -q 'int b;' a.c");
  EXPECT_EQ(read_file("a.c"), "\xEF\xBB\xBF// caf\xE9\r\nint b;");
}

TEST_F(Script, KeepsEachLinesOwnEnd) {
  add("a.txt", "x\r\none\ny\ntwo\r\nz\r\n");
  reduce_with("grep -qx one a.txt && grep -qx $'two\\r' a.txt");
  EXPECT_EQ(read_file("a.txt"), "one\ntwo\r\n");
}

TEST_F(Script, BacksUpBesideAStaleBackupAndAsPrivately) {
  add("a.txt", "bug\nother\n");
  fs::permissions("a.txt", fs::perms::owner_read | fs::perms::owner_write);
  write_file("a.txt.orig", "stale");
  reduce_with("grep -q bug a.txt");
  EXPECT_EQ(read_file("a.txt.orig"), "stale");
  EXPECT_EQ(read_file("a.txt.orig.1"), "bug\nother\n");
  EXPECT_EQ(fs::status("a.txt.orig.1").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_THAT(notes_, HasSubstr("the backup is a.txt.orig.1"));
}

TEST_F(Script, LeavesATestThatIsAmongTheFiles) {
  add("a.txt", "bug\nother\n");
  add("test", "grep -q bug a.txt\n");
  fs::permissions("test", fs::perms::owner_all);
  options_.test = "./test";
  reduce_with("");
  EXPECT_EQ(read_file("test"), "grep -q bug a.txt\n");
  EXPECT_EQ(read_file("a.txt"), "bug\n");
}

TEST_F(Script, TakesATestThatKillsItselfAtItsWord) {
  add("a.txt", "bug\nother\n");
  reduce_with("grep -q bug a.txt || exec timeout -s KILL 0.01 sleep 100");
  EXPECT_EQ(read_file("a.txt"), "bug\n");
}

TEST_F(Script, MeasuresAFlakyTest) {
  add("a.txt", "one\nbug\ntwo\nthree\n");
  options_.jobs = 1;
  reduce_with("echo >> " + (folder_ / "runs").string() + "; (( $(wc -l < " + (folder_ / "runs").string() +
              ") % 3 == 0 )) && grep -q bug a.txt");
  EXPECT_THAT(notes_, HasSubstr("passed 10 of 30 runs"));
  EXPECT_EQ(read_file("a.txt"), "bug\n");
}

TEST_F(Script, UsesTheSyntaxOfCAndLaysTheResultOut) {
  add("a.c", "int unused;\nint   main() { int a = 1; return a\n\n / 0; }\n");
  reduce_with("tr -d ' \\n' < a.c | grep -q 'intmain(){.*return[a0-9]/0;}'");
  EXPECT_THAT(read_file("a.c"), ::testing::MatchesRegex("int main\\(\\) . return [a0-9] / 0; .\n"));
}

TEST_F(Script, ExplainsATestThatRejectsTheOriginal) {
  add("a.txt", "bug\n");
  EXPECT_THAT([&] { reduce_with("echo no helper.sh here; exit 3"); },
              ThrowsMessage<UsageError>(
                  AllOf(HasSubstr("exited with 3"), HasSubstr("no helper.sh here"), HasSubstr("absolute path"))));
  EXPECT_FALSE(fs::exists("a.txt.orig"));
}

TEST_F(Script, ExplainsATestThatIgnoresTheFile) {
  add("a.txt", "bug\n");
  EXPECT_THAT([&] { reduce_with("grep -q bug " + (folder_ / "a.txt").string()); },
              ThrowsMessage<UsageError>(HasSubstr("ignores its input")));
  EXPECT_EQ(read_file("a.txt"), "bug\n");
}

TEST_F(Script, RefusesATestThatIsNotExecutableAndAnUnknownPass) {
  add("a.txt", "bug\n");
  options_.test = "a.txt";
  EXPECT_THAT([&] { reduce_with(""); }, ThrowsMessage<UsageError>(HasSubstr("chmod +x")));
  options_.removed_passes = {"nonsense"};
  EXPECT_THAT([&] { reduce_with("true"); }, ThrowsMessage<UsageError>(HasSubstr("no pass is called nonsense")));
}

TEST_F(Script, RejectsARunThatOutlastsTheTimeout) {
  add("a.txt", "bug\nexit\n");
  options_.timeout = Seconds(1.5);
  options_.removed_passes = {"remove-tokens"};
  reduce_with("grep -q bug a.txt && { grep -q exit a.txt || sleep 100; }");
  EXPECT_EQ(read_file("a.txt"), "bug\nexit\n");
}

TEST_F(Script, KeepsFoldersAndPrintsDiffsWhenAsked) {
  add("a.txt", "bug\nother\n");
  options_.also_interesting = 7;
  options_.print_diff = true;
  reduce_with("grep -q bug a.txt || exit 7");
  EXPECT_EQ(read_file("cushrink_extra_0/a.txt"), "");
  EXPECT_THAT(notes_, HasSubstr("-other\n"));
  options_.save_temps = true;
  reduce_with("grep bug a.txt > log");
  EXPECT_EQ(read_file("cushrink_temp_0/log"), "bug\n");
}

TEST_F(Script, LeavesTheBestSoFarAfterAStop) {
  add("a.txt", "bug\none\ntwo\n");
  options_.command = "grep -q bug a.txt || { test -s a.txt && sleep 100; }";
  options_.timeout = Seconds(200);
  options_.print_diff = true;
  options_.jobs = 8;
  const Report report =
      reduce_with_script(options_, {.note = [](const std::string&) { request_stop(StopReason::interrupt); }});
  EXPECT_FALSE(report.finished);
  EXPECT_THAT(read_file("a.txt"), HasSubstr("bug"));
  EXPECT_LT(report.after.tokens, 3);
}

TEST_F(Script, DiffsAreWhatPatchApplies) {
  std::mt19937 random(1);
  const auto some_text = [&] {
    std::string text;
    for (int line = 0; line < 40; ++line)
      text += random() % 8 == 0 ? std::string(random() % 3, '\n') : std::to_string(line) + '\n';
    return random() % 4 == 0 ? text + "end" : text;
  };
  for (int round = 0; round < 20; ++round) {
    const std::string before = round == 0 ? "" : some_text();
    const std::string after = some_text();
    write_file("a b", before);
    write_file("diff", unified_diff(before, after, "a b"));
    ASSERT_TRUE(run({.arguments = {"patch", "-p1", "-F0"}, .input = "diff"}).succeeded()) << read_file("diff");
    EXPECT_EQ(read_file("a b"), after);
  }
}

}  // namespace
}  // namespace cushrink::testing

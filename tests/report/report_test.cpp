#include "report/report.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "report/text.h"
#include "support/files.h"

namespace cushrink {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

const std::string hostile = "</pre><script>document.title='taken'</script><img src=x> ``` caf\xe9";

// Line 2 is removed, line 3 is at fault, and line 4 survives.
Report race(const std::string& comment = "unused") {
  const std::string head = "__global__ void k(int* s) {\n";
  const std::string removed = "  // " + comment + "\n";
  const Source original(head + removed + "  s[0] = s[1] < 2;\n}\n", "sum.cu");
  const auto at = static_cast<std::uint32_t>(head.size());
  return {
      .machine = {.device = "emulator", .architecture = "sm_90", .debug_nvcc = "13.0.88", .release_nvcc = "13.0.88"},
      .divergence = {.kind = Divergence::Kind::output, .summary = "The outputs differ."},
      .debug = {.command = {"nvcc", "-G", "repro.cu"}, .output = "sum 10\n", .ending = "exit 0"},
      .release = {.command = {"nvcc", "-O3", "sum.cu"}, .output = "sum 7\n", .ending = "exit 0"},
      .before = {1200, 130},
      .originals = {{"sum.cu", original}},
      .cause = {.kind = CauseKind::shared_race,
                .where = Origin{"sum.cu", 3},
                .explanation = "Two threads meet.",
                .next_step = "Add a barrier.",
                .fixes = {{"Add __syncwarp()", "--- a/sum.cu\n", true}}},
      .after = {160, 24},
      .seconds = 21.5,
      .finished = true,
      .reproducer = original.apply(Edit::remove({at, at + static_cast<std::uint32_t>(removed.size())})),
      .reproducer_debug = {.command = {"nvcc", "-G"}, .output = "1\n", .ending = "exit 0", .ptx = "ld.debug"},
      .reproducer_release = {.command = {"nvcc", "-DA=a b"}, .output = "2\n", .ending = "exit 1", .ptx = "ld.release"},
      .verified = true,
      .subject = "launch",
      .candidates = {900, 500, 480, 70},
      .passes = {{"remove-statements", 40, 9, 700, 3.5}},
      .history = {{1, 600}, {20, 160}}};
}

TEST(ReportJson, KeepsTheContract) {
  const json report = json::parse(json_report(race()));
  const json expected = R"({"format": 1, "device": "emulator", "divergence": {"kind": "output"},
    "cause": {"kind": "shared-race", "file": "sum.cu", "line": 3, "stage": null},
    "size": {"before": {"tokens": 1200, "lines": 130}, "after": {"tokens": 160, "lines": 24}},
    "candidates": {"proposed": 900, "built": 500, "run": 480, "accepted": 70},
    "passes": [{"name": "remove-statements", "tries": 40, "successes": 9, "seconds": 3.5}],
    "builds": {"debug": {"command": "nvcc -G sum.cu", "output": ["sum 10"]}},
    "seconds": 21.5, "finished": true, "verified": true})"_json.flatten();
  for (const auto& [path, value] : expected.items()) EXPECT_EQ(report.at(json::json_pointer(path)), value) << path;
}

TEST(ReportJson, HasNullsWithoutAFault) {
  const json report = json::parse(json_report({.machine = {.device = "gpu"}, .finished = true}));
  EXPECT_EQ(report["divergence"]["kind"], "none");
  EXPECT_EQ(report["verdict"], "No fault found");
  for (const char* name : {"file", "line", "stage"}) EXPECT_TRUE(report["cause"].at(name).is_null()) << name;
}

TEST(ReproducerFile, StartsWithBothCommandsAndOutputs) {
  EXPECT_EQ(reproducer_file(race()), R"(// $ nvcc -G repro.cu -o debug && ./debug
//   1
//   (exit 0)
// $ nvcc '-DA=a b' repro.cu -o release && ./release
//   2
//   (exit 1)
//
// Bug in the program: a race in shared memory at sum.cu:3.
// Reduced by cushrink with nvcc 13.0.88 on its PTX emulator.

__global__ void k(int* s) {
  s[0] = s[1] < 2;
}
)");
}

TEST(ReproducerFile, SaysHowARaceShows) {
  Report report = race();
  report.contrast = "In one order it prints 1.\nWith its fix it prints 2.";
  EXPECT_THAT(reproducer_file(report), HasSubstr("// In one order it prints 1.\n// With its fix it prints 2.\n"));
  report.verified = false;
  EXPECT_THAT(reproducer_file(report), Not(HasSubstr("In one order")));
}

TEST(ReproducerFile, NoOutputCanBecomeCode) {
  Report report = race();
  report.reproducer_debug.output = "a\rint x;\\\n*/ int y;\f\n";
  report.cause.where->file = "odd\nint z;";
  const std::string file = reproducer_file(report);
  EXPECT_EQ(token_hash(file), token_hash(report.reproducer->text()));
  EXPECT_THAT(file, Not(HasSubstr("\r")));
}

TEST(ReproducerFile, OnlyAWholeProgramTakesTheUsersArguments) {
  Report report = race();
  report.run_arguments = "512 < in.txt";
  EXPECT_THAT(reproducer_file(report), HasSubstr("./debug\n"));
  report.reproducer_takes_input = true;
  EXPECT_THAT(reproducer_file(report), HasSubstr("./debug 512 < in.txt\n"));
  report.divergence.kind = Divergence::Kind::compiler_crash;
  EXPECT_THAT(reproducer_file(report), StartsWith("// $ nvcc -G -c repro.cu\n"));
  EXPECT_THAT(reproducer_file(report), HasSubstr("with nvcc 13.0.88.\n"));
}

TEST(TerminalSummary, GivesTheVerdictTheLineTheSizesAndTheNextStep) {
  EXPECT_EQ(terminal_summary(race(), "out"), R"(Bug in the program: a race in shared memory at sum.cu:3
  3 | s[0] = s[1] < 2;
  Two threads meet.
  The outputs differ.
Fix:      Add __syncwarp() (removes the fault).
Size:     Reduced from 1200 tokens (130 lines) to 160 (24 lines) in 21.5 s.
Result:   Built from scratch with nvcc, the reproducer shows the fault again.
Files:    out/repro.cu  out/fix.patch  out/report.html
Next:     Add a barrier.
)");
}

TEST(TerminalSummary, TellsHowToGoOnAfterAStop) {
  Report report = race();
  report.finished = false;
  EXPECT_THAT(terminal_summary(report, "my out"), EndsWith("Next:     cushrink resume 'my out'\n"));
}

TEST(TerminalSummary, BlamesNobodyForContractionOrWithoutEvidence) {
  Report report = race();
  report.cause = {.kind = CauseKind::fp_contraction};
  EXPECT_THAT(terminal_summary(report, {}), StartsWith("Legal difference: floating-point contraction\n"));
  report.cause = {};
  EXPECT_THAT(terminal_summary(report, {}), StartsWith("The builds differ, and the cause is unknown\n"));
}

TEST(MarkdownReport, HasWhatABugFormAsksFor) {
  Report report = race();
  report.machine = {"gpu", "sm_90", "NVIDIA H100", "580.65", "12.9.1", "13.0.88"};
  report.cause = {.kind = CauseKind::miscompile, .stage = "ptxas", .cures = {"-Xptxas -O0"}};
  EXPECT_THAT(
      markdown_report(report),
      AllOf(StartsWith("# Bug in the compiler: a miscompile in ptxas\n"),
            HasSubstr("- nvcc: 12.9.1 (debug), 13.0.88 (release)\n"), HasSubstr("- Device: NVIDIA H100\n"),
            HasSubstr("- Driver: 580.65\n"), HasSubstr("- Architecture: sm_90\n"),
            HasSubstr("```cuda\n" + report.reproducer->text() + "```\n"),
            HasSubstr("**Expected (debug build)**: exit 0\n\n```console\n$ nvcc -G repro.cu -o debug && ./debug\n1\n"),
            HasSubstr("**Actual (release build)**: exit 1"), HasSubstr("- `-Xptxas -O0` cures it.\n")));
}

TEST(MarkdownReport, TextStaysText) {
  Report report = race();
  report.reproducer = Source("// ```\n");
  report.cause.explanation = "`a<b>` in __k__<int> `";
  EXPECT_THAT(markdown_report(report),
              AllOf(HasSubstr("````cuda\n// ```\n````\n"), HasSubstr(R"(`a<b>` in \_\_k\_\_\<int\> \`)")));
}

TEST(HtmlReport, MarksSurvivingAndFaultyLines) {
  EXPECT_THAT(html_report(race()),
              AllOf(HasSubstr(R"(<span class="line kept" data-number=1>__global__)"),
                    HasSubstr(R"(<span class="line" data-number=2>  // unused)"),
                    HasSubstr(R"(<span class="line faulty" data-number=3>  s[0] = s[1] &#60; 2;)"),
                    HasSubstr(R"(<span class="line faulty" data-number=2>  s[0])"), HasSubstr("<pre>ld.debug</pre>"),
                    HasSubstr("<pre>ld.release</pre>"), HasSubstr("<svg"), Not(HasSubstr("SASS"))));
}

TEST(HtmlReport, FoldsALongFileAroundTheMarkedLines) {
  Report report = race();
  std::string text;
  for (int line = 1; line <= 5000; ++line) text += "int v" + std::to_string(line) + ";\n";
  report.originals = {{"sum.cu", Source(text, "sum.cu")}};
  report.cause.where->line = 4000;
  EXPECT_THAT(html_report(report), AllOf(HasSubstr("v3995;"), HasSubstr("v4005;"), Not(HasSubstr("v3994;"))));
}

TEST(HtmlReport, SourceTextStaysTextInChromium) {
  if (!find_program("chromium")) GTEST_SKIP() << "no chromium";
  Report report = race(hostile);
  report.cause.explanation = report.debug.output = report.reproducer_release.sass = hostile;
  report.notes = report.guards = report.cause.evidence = {hostile};
  const ScratchFolder folder;
  write_reports(report, folder.path());
  const ProcessResult page =
      run({.arguments = {"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
                         "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=profile", "--dump-dom",
                         "file://" + (folder / "report.html").string()},
           .folder = folder.path(),
           .environment = {{"HOME", folder.path()}},
           .time_limit = Seconds(300)});
  EXPECT_THAT(page.out, AllOf(HasSubstr("<title>Bug in the program: a race in shared memory at sum.cu:3</title>"),
                              HasSubstr("// &lt;/pre&gt;&lt;script&gt;"), HasSubstr("café"), HasSubstr("<h2>SASS</h2>"),
                              HasSubstr("<path class=\"size\""), Not(HasSubstr("<script")), Not(HasSubstr("<img"))))
      << page.err;
}

TEST(StoredReport, ComesBackWhole) {
  const Report report = race(hostile);
  const Report copy = json::from_cbor(json::to_cbor(json(report)));
  EXPECT_EQ(json_report(copy), json_report(report));
  EXPECT_EQ(html_report(copy), html_report(report));
  EXPECT_EQ(copy.originals.front().second.text(), report.originals.front().second.text());
}

TEST(Printable, KeepsUtf8AndReadsOtherBytesAsLatin1) {
  EXPECT_EQ(printable("é 日本 caf\xe9\r\n"), "é 日本 café\n");
  EXPECT_EQ(printable("\x1b[2J\xed\xa0\x80\xc0\xaf"), "\\x1b[2Jí\u00a0\\x80À¯");
}

TEST(Excerpt, StartsWhereTheOutputsDiffer) {
  EXPECT_THAT(excerpt("a\nb\nc\nd\ne\n", "a\nb\nX\nd\ne\n", 2), ElementsAre("...", "c", "d", "..."));
  EXPECT_THAT(excerpt("a\nb\n", "a\nX\n", 2), ElementsAre("a", "b"));
  EXPECT_THAT(excerpt("a\nb\nc\n", "a\nb\nc\nd\n", 1), ElementsAre("...", "c"));
  const std::string same(1000, '0');
  EXPECT_THAT(excerpt(same + "1" + same, same + "2" + same, 1),
              ElementsAre("..." + same.substr(0, 100) + "1" + same.substr(0, 99) + "..."));
}

}  // namespace
}  // namespace cushrink

#include "helpers/command_line.h"

#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "helpers/paths.h"
#include "helpers/waiting.h"
#include "oracle/toolchain/toolkit.h"
#include "passes/pass.h"
#include "support/installation.h"

namespace cushrink::testing {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

const std::string over_wide_shift = program_with("p[threadIdx.x] = 1 << n;");

class CommandLine : public CommandLineTest {
 protected:
  void expect_failure(const Words& arguments, int code, const std::string& message) const {
    const ProcessResult result = cushrink(arguments);
    EXPECT_EQ(result.code, code) << shell_join(arguments);
    EXPECT_THAT(result.err, AllOf(HasSubstr("cushrink: "), HasSubstr(message)));
    EXPECT_EQ(result.out, "");
  }

  // A test that accepts any file with "needle" in it, and hangs on the first one without "first".
  void write_hanging_test() const {
    write("a.txt", "first\nneedle\nlast\n");
    write("test.sh", "#!/bin/sh\ngrep -q needle a.txt || exit 1\ngrep -q first a.txt && exit\necho $$ > " +
                         (folder_ / "pid").string() + "\nexec sleep 600\n");
  }
};

TEST_F(CommandLine, PrintsItsVersionHelpAndPasses) {
  EXPECT_EQ(cushrink({"--version"}).out, "cushrink " + std::string(version()) + "\n");
  EXPECT_THAT(cushrink({"--help"}).out, AllOf(HasSubstr("Examples:"), HasSubstr("Exit codes:")));
  const std::string passes = cushrink({"--list-passes"}).out;
  for (const Pass* pass : all_passes()) EXPECT_THAT(passes, HasSubstr(std::string(pass->name()) + "  "));
}

TEST_F(CommandLine, EveryOptionIsInTheManualAndTheManPage) {
  const std::string manual = read_file(project_file("docs/command-line.md"));
  std::string man_page = read_file(project_file("cli/share/cushrink.1"));
  std::erase(man_page, '\\');
  std::set<std::string> options;
  for (const char* verb :
       {"reduce", "check", "resume", "status", "corpus minimize", "corpus replay", "script", "doctor"}) {
    std::istringstream help(cushrink(shell_split(verb + std::string(" --help"))).out);
    for (std::string word; help >> word;) {
      const std::size_t at = word.find("--");
      if (word.starts_with('-') && at != std::string::npos)
        options.insert(word.substr(at, word.find_first_of(",.=", at) - at));
    }
  }
  EXPECT_GT(options.size(), 30);
  for (const std::string& option : options) {
    EXPECT_NE(manual.find(option), std::string::npos) << option;
    EXPECT_NE(man_page.find(option), std::string::npos) << option;
  }
}

TEST_F(CommandLine, BashCompletesVerbsOptionsAndValues) {
  const auto complete = [&](const std::string& words) {
    const std::string script = R"(source "$1"; COMP_WORDS=("$2" )" + words +
                               R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _cushrink "$2"; echo "${COMPREPLY[@]}")";
    return run({{"bash", "-c", script, "-", project_file("cli/share/completion.bash"), program()}, folder_.path()}).out;
  };
  EXPECT_EQ(complete("re"), "reduce resume\n");
  EXPECT_EQ(complete("corpus minimize --cov"), "--cover\n");
  EXPECT_EQ(complete("a.cu --device e"), "emulator\n");
}

TEST_F(CommandLine, BadInputExitsWith2) {
  write("broken.cu", program_with("p[0] = undeclared;"));
  expect_failure({"reduce"}, 2, "name the program");
  expect_failure({"missing.cu"}, 2, "missing.cu");
  expect_failure({"broken.cu", "--colour"}, 2, "--colour");
  expect_failure({"check", "broken.cu"}, 2, "broken.cu(3): error: identifier \"undeclared\" is undefined");
  expect_failure({"resume", "nowhere"}, 2, "nowhere");
  expect_failure({"status", "nowhere"}, 2, "nowhere");
}

TEST_F(CommandLine, ABrokenEnvironmentExitsWith3) {
  write("a.cu", over_wide_shift);
  environment_["CUDA_VISIBLE_DEVICES"] = "";
  expect_failure({"a.cu", "--nvcc", "/no/nvcc"}, 3, "/no/nvcc");
  expect_failure({"a.cu", "--device", "gpu"}, 3, "no GPU is visible");
  const ProcessResult doctor = cushrink({"doctor", "--nvcc", "/no/nvcc"});
  EXPECT_EQ(doctor.code, 3);
  EXPECT_THAT(doctor.out, HasSubstr("PROBLEM  nvcc"));
}

TEST_F(CommandLine, AnInstallationWorksAfterItIsMoved) {
  const fs::path build = program().parent_path().parent_path();
  ASSERT_TRUE(run({{"cmake", "--install", build, "--prefix", folder_ / "first"}}).succeeded());
  fs::rename(folder_ / "first", folder_ / "moved here");
  fs::create_symlink(folder_ / "moved here/bin/cushrink", folder_ / "link");
  const ProcessResult doctor = run({{folder_ / "link", "doctor"}, folder_.path()});
  EXPECT_EQ(doctor.code, 0) << doctor.out << doctor.err;
  EXPECT_THAT(doctor.out, AllOf(HasSubstr("moved here/lib/cushrink/cushrink-clang"), HasSubstr(toolkit({}).version)));
  EXPECT_TRUE(fs::exists(folder_ / "moved here/share/man/man1/cushrink.1"));
}

TEST_F(CommandLine, BuildsThatAgreeExitWith1) {
  write("clean.cu", program_with("p[threadIdx.x] = n;"));
  const ProcessResult result = cushrink({"clean.cu", "--json"});
  EXPECT_EQ(result.code, 1) << result.err;
  EXPECT_EQ(json::parse(result.out)["divergence"]["kind"], "none");
  EXPECT_THAT(result.err, HasSubstr("No fault found"));
  EXPECT_FALSE(fs::exists(folder_ / "cushrink-out/repro.cu"));
}

TEST_F(CommandLine, ReducesAWindowsFileAtAnOddPathAndKeepsTheResult) {
  const std::string name = "it's caf\u00e9 \"1\"; $x.cu";
  std::string text = "\xEF\xBB\xBF/* caf\xE9 */";
  for (const char c : over_wide_shift) text += c == '\n' ? "\r\n" : std::string(1, c);
  text.resize(text.size() - 2);
  write("my files/" + name, text);
  const Words arguments = {"my files/" + name, "-o", "my 'out'", "--device", "emulator", "--json"};

  const ProcessResult result = cushrink(arguments);
  ASSERT_EQ(result.code, 0) << result.err;
  EXPECT_EQ(result.out, read("my 'out'/report.json"));
  EXPECT_THAT(result.err, Not(HasSubstr("\r")));
  const json report = json::parse(result.out);
  EXPECT_EQ(report["cause"]["kind"], "shift-out-of-range");
  EXPECT_EQ(fs::path(report["cause"]["file"]).filename(), name);
  EXPECT_EQ(report["cause"]["line"], 3);
  EXPECT_EQ(report["verified"], true);
  EXPECT_EQ(read("my files/" + name), text);

  const std::string reproducer = read("my 'out'/repro.cu");
  EXPECT_THAT(reproducer, AllOf(StartsWith("// $ nvcc "), HasSubstr("<<"), Not(HasSubstr("\r"))));
  EXPECT_EQ(cushrink(arguments).code, 2);
  EXPECT_THAT(cushrink({"status", "my 'out'"}).out, HasSubstr(": finished\nBug in the program"));
  EXPECT_EQ(cushrink({"resume", "my 'out'"}).code, 0);
  EXPECT_EQ(read("my 'out'/repro.cu"), reproducer);
}

TEST_F(CommandLine, CtrlCLeavesTheBestResultAndNoProcess) {
  write_hanging_test();
  const auto child = start({"./test.sh", "a.txt", "--timeout", "10m", "-j1"});
  ASSERT_TRUE(eventually([&] { return read("pid").ends_with('\n'); })) << read("log");
  ::kill(child->id(), SIGINT);
  EXPECT_EQ(exit_status(*child), 130) << read("log");
  EXPECT_FALSE(is_alive(std::stoi(read("pid"))));
  EXPECT_THAT(read("a.txt"), StartsWith("first\nneedle\n"));
}

TEST_F(CommandLine, ATimeLimitIsAnOrdinaryEnd) {
  write_hanging_test();
  const ProcessResult result = cushrink({"./test.sh", "a.txt", "--timeout", "10m", "--time-limit", "5s", "--json"});
  EXPECT_EQ(result.code, 0) << result.err;
  EXPECT_EQ(json::parse(result.out)["finished"], false);
}

}  // namespace
}  // namespace cushrink::testing

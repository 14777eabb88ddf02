// What the first release stored opens whole. The samples were written by it.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "helpers/command_line.h"
#include "helpers/paths.h"

namespace cushrink::testing {
namespace {

using ::testing::HasSubstr;

class Format1 : public CommandLineTest {
 protected:
  void bring(const std::string& name) const {
    fs::copy(project_file("tests/stored/samples/" + name), folder_ / name, fs::copy_options::recursive);
  }

  nlohmann::json resumed(const std::string& name, const Words& options = {}) const {
    bring(name);
    EXPECT_TRUE(read(name + "/checkpoint").starts_with("cushrink checkpoint 1 "));
    EXPECT_EQ(nlohmann::json::parse(cushrink({"status", name, "--json"}).out)["state"], "stopped");
    Words words{"resume", name, "-j", "2"};
    words.insert(words.end(), options.begin(), options.end());
    const ProcessResult result = cushrink(words);
    EXPECT_EQ(result.code, 0) << result.err;
    nlohmann::json report = read_json(name + "/report.json");
    EXPECT_LT(report["size"]["after"]["tokens"], report["size"]["before"]["tokens"]);
    EXPECT_TRUE(report["verified"]) << result.err;
    EXPECT_TRUE(read(name + "/checkpoint").starts_with("cushrink checkpoint 2 "));
    return report;
  }
};

TEST_F(Format1, LongAStoppedLaunchGoesOn) {
  const nlohmann::json report = resumed("stopped-launch");
  EXPECT_EQ(report["subject"], "launch");
  EXPECT_EQ(report["cause"]["kind"], "shared-race");
}

TEST_F(Format1, LongAStoppedProgramGoesOn) {
  const nlohmann::json report = resumed("stopped-program");
  EXPECT_EQ(report["subject"], "program");
  EXPECT_EQ(report["cause"]["kind"], "signed-overflow");
}

TEST_F(Format1, AStoppedCompilationGoesOn) {
  const nlohmann::json report = resumed("stopped-compilation");
  EXPECT_EQ(report["subject"], "compilation");
  EXPECT_EQ(report["cause"]["stage"], "ptxas");
}

TEST_F(Format1, AFinishedJobShowsEveryFieldOfItsReport) {
  bring("finished");
  const nlohmann::json stored = read_json("finished/report.json").flatten();
  const ProcessResult result = cushrink({"resume", "finished", "--json"});
  ASSERT_EQ(result.code, 0) << result.err;
  const nlohmann::json shown = nlohmann::json::parse(result.out).flatten();
  for (const auto& [path, value] : stored.items())
    EXPECT_EQ(shown.value(path, nlohmann::json("missing")), value) << path;
  EXPECT_THAT(cushrink({"status", "finished"}).out, HasSubstr("finished"));
}

TEST_F(Format1, ACorpusReplays) {
  bring("corpus");
  const ProcessResult result = cushrink({"corpus", "replay", "corpus"});
  EXPECT_EQ(result.code, 0) << result.err;
  EXPECT_THAT(result.out, HasSubstr("Still present: 1 of 1 bug"));
}

}  // namespace
}  // namespace cushrink::testing

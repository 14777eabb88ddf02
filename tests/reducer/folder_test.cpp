#include "reducer/job/folder.h"

#include <gmock/gmock.h>

#include "support/errors.h"

namespace cushrink {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr const char* no_fault = R"({"divergence": {"kind": "none"}, "cause": {}})";

class Folder : public ::testing::Test {
 protected:
  void run_job(bool force, const std::map<fs::path, std::string>& results) const {
    const JobFolder job(folder_.path());
    job.start_afresh(force, {});
    for (const auto& [name, bytes] : results) write_file(folder_ / name, bytes);
  }

  ScratchFolder folder_;
};

TEST_F(Folder, NeverReplacesAFileOfTheUsers) {
  for (const char* name : {"report.md", "report.json", "fix.patch", "checkpoint", "repro.cu"}) {
    write_file(folder_ / name, "mine");
    EXPECT_THAT([&] { run_job(true, {}); }, ThrowsMessage<UsageError>(HasSubstr(name)));
    EXPECT_EQ(read_file(folder_ / name), "mine");
    fs::remove(folder_ / name);
  }
  write_file(folder_ / ".draft-notes", "mine");
  run_job(false, {{"report.json", no_fault}});
  write_file(folder_ / "fix.patch", "mine");
  EXPECT_THROW(run_job(true, {}), UsageError);
  EXPECT_EQ(read_file(folder_ / ".draft-notes"), "mine");
}

TEST_F(Folder, AReportThatTheUserHasEditedNeedsForce) {
  run_job(false, {{"report.json", no_fault}, {"report.md", "first"}});
  run_job(false, {{"report.json", no_fault}, {"report.md", "second"}});
  write_file(folder_ / "report.md", "second, with notes");
  EXPECT_THROW(run_job(false, {}), UsageError);
  EXPECT_THROW(run_job(false, {}), UsageError);
  run_job(true, {{"report.json", no_fault}});
  EXPECT_FALSE(fs::exists(folder_ / "report.md"));
}

TEST_F(Folder, KeepsTheOldResultUntilThereIsANewOne) {
  run_job(false, {{"repro.cu", "old"}, {"checkpoint", "old"}, {"fix.patch", "old"}});
  run_job(true, {{"checkpoint", "of an input that does not compile"}});
  EXPECT_EQ(read_file(folder_ / "repro.cu"), "old");
  EXPECT_EQ(read_file(folder_ / "checkpoint"), "old");
  run_job(true, {{"repro.cu", "new"}});
  EXPECT_THAT(JobFolder::results_in(folder_.path()), ::testing::ElementsAre(folder_ / "repro.cu"));
  EXPECT_EQ(read_file(folder_ / "repro.cu"), "new");
}

TEST_F(Folder, KnowsTheResultsOfAVersionThatKeptNoLedger) {
  write_file(folder_ / "report.json", no_fault);
  write_file(folder_ / "report.md", "old");
  run_job(false, {{"report.md", "new"}});
  EXPECT_EQ(read_file(folder_ / "report.md"), "new");
}

}  // namespace
}  // namespace cushrink

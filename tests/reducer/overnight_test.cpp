#include <gmock/gmock.h>

#include <random>

#include "reducer/job/folder.h"
#include "reducer/job/job.h"
#include "reducer/refused_ptx.h"
#include "report/report.h"
#include "support/errors.h"
#include "support/installation.h"
#include "support/stop.h"

namespace cushrink::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Overnight : public ::testing::Test {
 protected:
  Overnight() {
    write_file(options_.inputs.front(), ptx_with_one_double(5));
    options_.settings.device = DeviceChoice::emulator;
    options_.settings.debug.flags = {};
    options_.settings.release.flags = {refuse_doubles};
    options_.settings.jobs = 2;
  }
  ~Overnight() override { request_stop(StopReason::none); }

  Report reduce_until(const std::string& stage) {
    const auto stop_there = [&](const Progress& progress) {
      if (progress.stage == stage) request_stop(StopReason::interrupt);
    };
    Report report = reduce(options_, {.progress = stop_there});
    request_stop(StopReason::none);
    return report;
  }

  void expect_reduced(const Report& report) const {
    EXPECT_TRUE(report.finished);
    EXPECT_TRUE(report.verified);
    EXPECT_EQ(report.cause.kind, CauseKind::build_error);
    EXPECT_EQ(report.cause.stage, "ptxas");
    EXPECT_LT(report.after.tokens, 50);
    EXPECT_THAT(read_file(folder_ / "repro.ptx"), HasSubstr(report.reproducer.value().text()));
    EXPECT_EQ(cushrink::status(folder_).state, JobStatus::State::finished);
  }

  ScratchFolder scratch_;
  fs::path folder_ = scratch_ / "the results";
  JobOptions options_{.inputs = {scratch_ / "input.ptx"}, .folder = folder_};
};

TEST_F(Overnight, AStoppedJobLeavesItsBestAndGoesOnWithoutItsInput) {
  const Report stopped = reduce_until("reducing");
  EXPECT_FALSE(stopped.finished);
  EXPECT_THAT(read_file(folder_ / "repro.ptx"), HasSubstr("add.f64"));
  EXPECT_EQ(cushrink::status(folder_).state, JobStatus::State::stopped);

  fs::remove(options_.inputs.front());
  const Report report = resume(folder_, 2);
  expect_reduced(report);
  EXPECT_GT(report.seconds, stopped.seconds);
  EXPECT_EQ(json_report(resume(folder_, 2)), read_file(folder_ / "report.json"));
}

TEST_F(Overnight, TwoJobsCannotShareAFolder) {
  reduce_until("reducing");
  const JobFolder running(folder_);
  EXPECT_EQ(cushrink::status(folder_).state, JobStatus::State::running);
  options_.force = true;
  EXPECT_THAT([&] { reduce(options_); }, ThrowsMessage<UsageError>(HasSubstr("another job is running")));
  EXPECT_THAT([&] { resume(folder_, 1); }, ThrowsMessage<UsageError>(HasSubstr("another job is running")));
}

TEST_F(Overnight, AResultIsReplacedOnlyWhenAskedAndAnInputNever) {
  reduce_until("reducing");
  EXPECT_THAT([&] { reduce(options_); }, ThrowsMessage<UsageError>(HasSubstr("--force")));
  options_.force = true;
  EXPECT_NO_THROW(reduce_until("reducing"));
  options_.inputs = {folder_ / "repro.ptx"};
  EXPECT_THAT([&] { reduce(options_); }, ThrowsMessage<UsageError>(HasSubstr("would replace the input")));
}

TEST_F(Overnight, NothingToReduceDoesNotBlockTheFolder) {
  options_.settings.release.flags = {};
  EXPECT_FALSE(reduce(options_).has_fault());
  EXPECT_FALSE(fs::exists(folder_ / "repro.ptx"));
  EXPECT_TRUE(reduce(options_).finished);
}

TEST_F(Overnight, ATruncatedCheckpointGivesWayToTheOneBefore) {
  reduce_until("verifying");
  const fs::path checkpoint = folder_ / JobFolder::checkpoint_name;
  fs::resize_file(checkpoint, fs::file_size(checkpoint) / 2);
  std::string notes;
  expect_reduced(resume(folder_, 2, {.note = [&](const std::string& note) { notes += note; }}));
  EXPECT_THAT(notes, HasSubstr("is damaged"));
}

TEST_F(Overnight, ACheckpointThatCannotBeReadIsExplained) {
  EXPECT_THAT([&] { resume(folder_, 1); }, ThrowsMessage<UsageError>(HasSubstr("holds no checkpoint")));
  fs::create_directory(folder_);
  write_file(folder_ / JobFolder::checkpoint_name, "cushrink checkp");
  EXPECT_THAT([&] { resume(folder_, 1); }, ThrowsMessage<UsageError>(HasSubstr("is damaged")));
  write_file(folder_ / JobFolder::checkpoint_name, "cushrink checkpoint 99 0\n");
  EXPECT_THAT([&] { cushrink::status(folder_); }, ThrowsMessage<UsageError>(HasSubstr("another version")));
}

TEST_F(Overnight, AFullDiskIsReportedAndLosesNothing) {
  reduce_until("reducing");
  const fs::path history = folder_ / JobFolder::history_name;
  fs::rename(history, scratch_ / "history");
  fs::create_symlink("/dev/full", history);
  EXPECT_THAT([&] { resume(folder_, 2); }, ThrowsMessage<EnvironmentError>(HasSubstr("No space left")));
  fs::rename(scratch_ / "history", history);
  expect_reduced(resume(folder_, 2));
}

TEST_F(Overnight, AJobKilledAtFiftyRandomPointsEndsAsSmallAsAnUndisturbedOne) {
  const Report undisturbed = reduce(options_);
  expect_reduced(undisturbed);
  fs::remove_all(folder_);

  const std::string program = this_program().parent_path() / "cushrink";
  const std::vector<std::string> start{program,
                                       "reduce",
                                       options_.inputs.front(),
                                       "-o",
                                       folder_,
                                       "-j2",
                                       "--device=emulator",
                                       "--debug-flags=-O0",
                                       std::string("--release-flags=") + refuse_doubles};
  const std::vector<std::string> go_on{program, "resume", folder_, "-j2"};
  std::mt19937 random(1);
  std::uniform_real_distribution<double> share(0, 0.15);
  for (int kill = 0; kill < 50; ++kill) {
    const ProcessResult result = run({.arguments = fs::exists(folder_ / JobFolder::checkpoint_name) ? go_on : start,
                                      .time_limit = Seconds(undisturbed.seconds * share(random))});
    ASSERT_TRUE(result.end == ProcessResult::End::time_limit || result.succeeded()) << result.err;
  }
  const Report report = resume(folder_, 2);
  expect_reduced(report);
  EXPECT_LE(report.after.tokens, undisturbed.after.tokens * 11 / 10);

  // Its history has every step, once.
  ASSERT_TRUE(
      run({.arguments = {"patch", "-p1", "-F0"}, .folder = scratch_.path(), .input = folder_ / JobFolder::history_name})
          .succeeded());
  EXPECT_EQ(token_hash(read_file(scratch_ / "candidate")), token_hash(report.reproducer->text()));
}

}  // namespace
}  // namespace cushrink::testing

#include "reducer/job/reduction.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "helpers/programs.h"

namespace cushrink {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

bool has(const Source& source, std::string_view word) { return source.text().find(word) != std::string::npos; }

// Its quick builds want only `fault`. A build from scratch wants another word too.
class TwoCompilers final : public CudaSubject {
 public:
  explicit TwoCompilers(std::string needed, bool is_strict = false)
      : needed_(std::move(needed)), is_strict_(is_strict) {}

  std::string name() const override { return "launch"; }
  Verdict judge(const Source& candidate) override { return verdict(has(candidate, "fault")); }
  Verdict guard(const Source& candidate) override { return verdict(!is_strict_ || has(candidate, needed_)); }
  nlohmann::json identity() const override { return {{"subject", name()}}; }
  Settings settings_for(const Source& /*reproducer*/) const override { return testing::on_emulator(); }
  Verification verify(const Reproducer& reproducer) override {
    return has(reproducer.source, needed_) ? Verification() : Verification{"it does not build"};
  }
  std::shared_ptr<CudaSubject> stricter() const override {
    return is_strict_ ? nullptr : std::make_shared<TwoCompilers>(needed_, true);
  }

 private:
  static Verdict verdict(bool accepts) { return {accepts ? Verdict::Kind::same_fault : Verdict::Kind::no_fault}; }

  std::string needed_;
  bool is_strict_;
};

// The report and the reproducer.
std::pair<Report, std::string> reduced(const std::string& needed) {
  const ScratchFolder scratch;
  const JobFolder folder(scratch / "out");
  folder.start_afresh(false, {});
  ProgressReporter reporter({});
  const Source source("int header;\nint first;\nint second;\nint third;\nint fault;\n", "user.cu");
  JobRecord job;
  job.report.reproducer_name = "repro.cu";
  Report report = Reduction(folder, {job}, reporter).start(testing::on_emulator(), source, [&] {
    return Start{std::make_shared<TwoCompilers>(needed), source};
  });
  return {std::move(report), read_file(scratch / "out/repro.cu")};
}

TEST(Reduction, SearchesAgainWhereTheQuickBuildsHaveMisledIt) {
  const auto [report, reproducer] = reduced("header");
  EXPECT_TRUE(report.verified);
  EXPECT_THAT(reproducer, ::testing::AllOf(HasSubstr("header"), HasSubstr("fault"), Not(HasSubstr("second"))));
  EXPECT_THAT(report.notes, Contains(HasSubstr("went back")));
}

TEST(Reduction, SearchesOnceWhereTheyHaveNot) {
  const auto [report, reproducer] = reduced("fault");
  EXPECT_TRUE(report.verified);
  EXPECT_THAT(reproducer, Not(HasSubstr("header")));
  EXPECT_THAT(report.notes, Not(Contains(HasSubstr("went back"))));
}

}  // namespace
}  // namespace cushrink

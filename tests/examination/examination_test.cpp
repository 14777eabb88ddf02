#include "oracle/run/examination.h"

#include <gmock/gmock.h>

#include "helpers/programs.h"
#include "support/errors.h"

namespace cushrink {
namespace {

using Kind = Divergence::Kind;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// One pair of builds serves every mood, since building is what takes the time.
TEST(Examination, TellsEachKindOfDivergenceFromNoise) {
  const ScratchFolder home;
  Settings settings = testing::on_emulator();
  settings.working_folder = home.path();
  settings.arguments = {"calm"};
  const Examination calm = examine(testing::sample("tests/examination/samples/moods.cu"), settings);
  EXPECT_FALSE(calm.has_fault()) << calm.divergence.summary;
  EXPECT_TRUE(calm.checked);
  EXPECT_THAT(calm.divergence.summary, HasSubstr("the PTX agrees, and a ptxas fault can be seen only on a GPU"));
  EXPECT_THAT(calm.notes, Contains(HasSubstr("was masked")));
  EXPECT_THAT(calm.debug.output, HasSubstr("value 1, input -1"));

  const auto compare = [&](std::vector<std::string> arguments, Settings changed) {
    changed.arguments = std::move(arguments);
    Comparison comparison(changed, calm.executables, {.limits = calm.baseline.limits});
    if (comparison.run_both() && comparison.divergence().kind == Kind::output) comparison.run_both();
    return comparison;
  };
  const auto expect = [&](const std::string& mood, const Settings& changed, Kind kind,
                          std::optional<Side> failing = {}) {
    const Divergence found = compare({mood}, changed).divergence();
    EXPECT_EQ(name(found.kind), name(kind)) << mood << ": " << found.summary;
    EXPECT_EQ(found.failing, failing) << mood;
  };
  expect("seeded", settings, Kind::none);
  expect("wrong", settings, Kind::output);
  expect("racy", settings, Kind::output);
  expect("exit", settings, Kind::exit, Side::debug);
  expect("crash", settings, Kind::exit, Side::release);
  expect("fault", settings, Kind::fault, Side::release);
  expect("launch", settings, Kind::launch, Side::debug);
  expect("hang", settings, Kind::hang, Side::release);
  expect("labelled", settings, Kind::output);
  expect("rounded", settings, Kind::output);

  Settings lenient = settings;
  lenient.ignored_patterns = {"^build: \\w+"};
  lenient.tolerance = 1e-6;
  expect("labelled", lenient, Kind::none);
  expect("rounded", lenient, Kind::none);
  expect("wrong", lenient, Kind::output);

  fs::create_directory(home / "data");
  write_file(home / "data/in.txt", "read");
  write_file(home / "data/out.txt", "old");
  write_file(home / "log.txt", "old");
  settings.standard_input = home / "data/in.txt";
  settings.compared_files = {"data/out.txt"};
  EXPECT_THAT(compare({"calm"}, settings).example().debug.output, HasSubstr("input 114"));
  EXPECT_THAT(compare({"file", home / "log.txt"}, settings).divergence().summary,
              HasSubstr(R"("read1" where the release build prints "read2")"));
  EXPECT_EQ(read_file(home / "data/out.txt"), "old");
  EXPECT_EQ(read_file(home / "log.txt"), "old");
}

TEST(Examination, ShowsNvccsMessageAtTheUsersLine) {
  const Source parts[] = {Source("\n\n"), Source("int main() {\n  return missing;\n}\n", "app.cu")};
  EXPECT_THAT([&] { examine(Source::join(parts), testing::on_emulator()); },
              ThrowsMessage<UsageError>(HasSubstr("app.cu(2): error: identifier \"missing\" is undefined")));
}

TEST(Examination, TakesARefusalOfOneBuildForACompilerFailure) {
  const Source source("#ifndef __CUDACC_DEBUG__\n#error only in release\n#endif\nint main() {}\n", "app.cu");
  const Examination examination = examine(source, testing::on_emulator());
  EXPECT_EQ(examination.divergence.kind, Kind::compiler_crash);
  EXPECT_EQ(examination.divergence.failing, Side::release);
  EXPECT_THAT(examination.release.output, HasSubstr("only in release"));
}

TEST(Examination, FindsAnUninitialisedReadThatBothBuildsFoldAway) {
  const Source source(R"(#include <cstdio>
__global__ void k(int *out) {
  int unset;
  *out = 1 ^ unset * 1;
}
int main() {
  int *out;
  cudaMallocManaged(&out, 4);
  k<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  printf("%d\n", *out);
})",
                      "app.cu");
  const Examination examination = examine(source, testing::on_emulator());
  ASSERT_FALSE(examination.findings.empty()) << examination.divergence.summary;
  EXPECT_EQ(examination.findings.front().kind, emulator::Finding::Kind::uninitialised_read);
  EXPECT_EQ(examination.findings.front().access.origin, (Origin{"app.cu", 4}));
}

TEST(Examination, RefusesAWrongPatternBeforeItBuilds) {
  Settings settings = testing::on_emulator();
  settings.ignored_patterns = {"("};
  EXPECT_THAT([&] { examine(Source("", "app.cu"), settings); }, ThrowsMessage<UsageError>(HasSubstr("--ignore '('")));
}

}  // namespace
}  // namespace cushrink

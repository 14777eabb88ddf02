#include <fmt/format.h>
#include <gmock/gmock.h>

#include "emulator/architecture.h"
#include "emulator/runtime/protocol.h"
#include "helpers/programs.h"
#include "oracle/run/refusal.h"
#include "oracle/run/run.h"
#include "oracle/toolchain/toolkit.h"

namespace cushrink {
namespace {

using emulator::Finding;
using ::testing::IsEmpty;
using Words = std::vector<std::string>;

// A sample, built once and run many times.
class Program {
 public:
  explicit Program(const std::string& name, const Words& flags = {}, Side side = Side::release,
                   Settings settings = testing::on_emulator())
      : source_(testing::sample("tests/runtime/samples/" + name)), settings_(std::move(settings)) {
    settings_.common_flags = flags;
    built_ = build_executable(source_, settings_, side, Seconds(600));
    EXPECT_TRUE(built_.compiled()) << built_.compiler.err;
  }

  // With the checker, and these variables set to 1.
  cushrink::Run run(Words arguments, std::initializer_list<const char*> switches = {}) {
    RunRequest request{.emulated = !settings_.on_gpu(), .environment = {{protocol::check_variable, "1"}}};
    for (const char* variable : switches) request.environment[variable] = "1";
    return run_with(std::move(arguments), request);
  }

  cushrink::Run run_with(Words arguments, const RunRequest& request) {
    settings_.arguments = std::move(arguments);
    return run_executable(built_, settings_, request);
  }

  const Source& source() const { return source_; }
  int line(const std::string& mark) const { return source_.line_at(source_.text().find("[" + mark + "]")); }

 private:
  Source source_;
  Settings settings_;
  Executable built_;
};

int own_line(const std::vector<emulator::Location>& stack) {
  const auto own = std::ranges::find_if(stack, [](const auto& place) { return place.file.ends_with("program.cu"); });
  return own == stack.end() ? 0 : own->line;
}

struct Slip {
  std::string name;
  Finding::Relation relation;
  const char* later_kernel;  // The marks of the kernels' lines. Null for a side that is no kernel.
  const char* earlier_kernel;
  bool shows_when_reversed = true;
};

void expect_found_and_cured(Program& program, const Slip& slip) {
  SCOPED_TRACE(slip.name);
  const cushrink::Run racy = program.run({slip.name});
  ASSERT_EQ(racy.trace.findings.size(), 1);
  const Finding& finding = racy.trace.findings[0].finding;
  const int earlier = program.line(slip.name + " 1");
  const int later = program.line(slip.name + " 2");
  EXPECT_EQ(finding.kind, Finding::Kind::stream_race);
  EXPECT_EQ(finding.relation, slip.relation);
  EXPECT_EQ(own_line(finding.site.host_stack), later);
  EXPECT_EQ(own_line(finding.other.value().host_stack), earlier);
  EXPECT_EQ(own_line(finding.site.stack), slip.later_kernel ? program.line(slip.later_kernel) : later);
  EXPECT_EQ(own_line(finding.other->stack), slip.earlier_kernel ? program.line(slip.earlier_kernel) : earlier);
  EXPECT_EQ(program.run({slip.name}, {protocol::reversed_variable}).output != racy.output, slip.shows_when_reversed);
  EXPECT_THAT(program.run({slip.name}, {protocol::serial_variable}).trace.findings, IsEmpty());

  for (const auto& cured :
       {program.run({slip.name, "fixed"}), program.run({slip.name, "fixed"}, {protocol::reversed_variable})}) {
    EXPECT_THAT(cured.trace.findings, IsEmpty());
    EXPECT_EQ(cured.output, racy.output);
  }
}

void expect_dangling_copy(Program& program, const std::string& slip) {
  SCOPED_TRACE(slip);
  const auto findings = program.run({slip}).trace.findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].finding.detail, Finding::Detail::dangling);
  EXPECT_EQ(own_line(findings[0].finding.site.stack), program.line(slip + " 2"));
  const cushrink::Run cured = program.run({slip, "fixed"});
  EXPECT_THAT(cured.trace.findings, IsEmpty());
  EXPECT_EQ(cured.output, "7\n");
}

TEST(StreamRaces, NameBothSidesAndGoWithTheirCure) {
  using enum Finding::Relation;
  Program program("streams.cu", {}, Side::debug);
  for (const Slip& slip : std::vector<Slip>{{"two-streams", streams, "take", "put"},
                                            {"early-event", streams, "take", "put", false},
                                            {"legacy-stream", streams, "take", nullptr},
                                            {"per-thread-stream", streams, "take", "put"},
                                            {"early-release", streams, nullptr, "take"},
                                            {"graph-branches", streams, "take", "put", false},
                                            {"managed-read", host, nullptr, "reply"},
                                            {"pinned-write", host, nullptr, nullptr},
                                            {"pinned-input", host, nullptr, nullptr}})
    expect_found_and_cured(program, slip);
  expect_dangling_copy(program, "graph-vector");
  expect_dangling_copy(program, "graph-variable");
  const cushrink::Run innocent = program.run({"innocent"});
  EXPECT_THAT(innocent.trace.findings, IsEmpty());
  EXPECT_EQ(innocent.output, "6 3 6\n");
}

TEST(StreamRaces, FollowTheFlagForPerThreadStreams) {
  Program program("streams.cu", {"--default-stream", "per-thread"});
  // Its null stream no longer orders a blocking one.
  EXPECT_EQ(program.run({"legacy-stream", "fixed"}).trace.findings.size(), 1);
  EXPECT_THAT(program.run({"managed-read", "fixed"}).trace.findings, IsEmpty());
  expect_found_and_cured(program, {"two-streams", Finding::Relation::streams, "take", "put"});
}

TEST(Graphs, RunInEitherOrder) {
  Program program("graphs.cu");
  for (const auto& run : {program.run({}), program.run({}, {protocol::reversed_variable})}) {
    EXPECT_EQ(run.output, "done\n");
    EXPECT_THAT(run.trace.findings, IsEmpty());
    // The recorder counts launches as the runtime does, those in graphs too.
    EXPECT_EQ(run.trace.refusal.value().launch, run.trace.launches.size() - 3);
  }
}

TEST(Graphs, RunAlikeOnTheGpu) {
  if (gpus().empty() || gpus().front().architecture != "sm_90") GTEST_SKIP() << "no Hopper GPU";
  Program program("graphs.cu", {}, Side::release, resolve({.device = DeviceChoice::gpu}));
  EXPECT_EQ(program.run({}).output, "done\n");
  EXPECT_EQ(program.run({}, {protocol::serial_variable}).output, "done\n");
}

TEST(Skimming, ReachesTheLastBlockOfTheLastKernel) {
  Program program("long.cu", {}, Side::debug);
  const cushrink::Run run = program.run_with(
      {}, {true, {.instructions = 1'000'000}, {{protocol::check_variable, "1"}, {protocol::skim_variable, "200000"}}});
  EXPECT_EQ(run.output, "no error\n");
  EXPECT_EQ(run.trace.skimmed, 0);
  ASSERT_THAT(run.trace.findings, ::testing::Not(IsEmpty()));
  for (const auto& [finding, launch] : run.trace.findings) {
    EXPECT_EQ(launch, 1000);
    EXPECT_EQ(finding.site.block.x, 99992);
    EXPECT_NE(finding.kind, Finding::Kind::uninitialised_read);
  }
}

TEST(Libraries, AreRefusedOnlyWhereTheyAreCalled) {
  const fs::path folder = toolkit({}).library_folder;
  const bool has_cublas = fs::exists(folder / "libcublas.so");
  Words flags{"-lcuda", "-Xlinker=-z,now"};
  if (has_cublas) flags.insert(flags.end(), {"-DWITH_CUBLAS", "-lcublas"});
  Program program("libraries.cu", flags);
  EXPECT_EQ(program.run({}).output, "hello\n");
  const auto expect_refused = [&](const std::string& library, const char* function) {
    EXPECT_EQ(why_refused(program.run({library}).trace, program.source()),
              fmt::format("it calls {}, at libraries.cu:{}", function, program.line(library)));
  };
  expect_refused("driver", "cuModuleLoad");
  expect_refused("runtime", "cudaIpcGetMemHandle");
  if (has_cublas) expect_refused("cublas", "cublasCreate_v2");
}

TEST(Refusal, NamesTheUsersFileForAnInstruction) {
  const Trace trace{.needs_gpu = "cannot run x, at /cuda/y.h:3, reached from /a folder/program.cu:2"};
  EXPECT_EQ(why_refused(trace, Source("int a;\nint b;\n", "mine.cu")),
            "cannot run x, at /cuda/y.h:3, reached from mine.cu:2");
}

TEST(Architecture, HasTheLimitsOfItsTarget) {
  EXPECT_EQ(emulator::architecture_of(".target sm_75\n").shared_bytes, 64 << 10);
  EXPECT_EQ(emulator::architecture_of(".target sm_90a, debug\n").shared_bytes, 227 << 10);
  EXPECT_EQ(emulator::architecture_of(".target sm_100f\n").threads_per_multiprocessor, 2048);
  EXPECT_EQ(emulator::architecture_of(".target sm_121\n").shared_bytes, 99 << 10);
  EXPECT_EQ(emulator::architecture_of(".target sm_121\n").number, 121);
  EXPECT_FALSE(emulator::architecture_of(".target sm_89\n").has_clusters());
}

}  // namespace
}  // namespace cushrink

// What the experiments change in a program, and what is made of their results. The corpus tests run them.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "oracle/diagnosis/doubts.h"
#include "oracle/diagnosis/fixes.h"
#include "oracle/diagnosis/hypotheses.h"

namespace cushrink::cause {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using Fault = emulator::Finding::Kind;

Examination examined(const std::string& text) {
  return {.settings = resolve({.device = DeviceChoice::emulator}),
          .source = Source(text, "a.cu"),
          .divergence = {Divergence::Kind::output},
          .checked = true};
}

// The program that tests the hypothesis, or "" if it is ruled out.
std::string probed(std::optional<Hypothesis> (*make)(Lab&), const Examination& examination) {
  Lab lab(examination);
  const std::optional<Hypothesis> hypothesis = make(lab);
  return hypothesis ? hypothesis->probe.experiment.source->text() : "";
}

std::string declared(const std::string& statement) { return probed(inline_ptx, examined(statement)); }

TEST(InlinePtx, OrdersACarryThatPassesBetweenStatements) {
  EXPECT_EQ(declared(R"(asm("add.cc.u32 %0, 1, 2;" : "=r"(a)); asm("addc.u32 %0, 0, 0;" : "=r"(b));)"),
            R"(asm volatile("add.cc.u32 %0, 1, 2;" : "=r"(a)); asm volatile("addc.u32 %0, 0, 0;" : "=r"(b));)");
  EXPECT_EQ(declared(R"(__device__ void f() { asm volatile("addc.u32 %0, 0, 0;" : "=r"(b)); })"),
            R"(__device__ __forceinline__ void f() { asm volatile("addc.u32 %0, 0, 0;" : "=r"(b)); })");
}

TEST(InlinePtx, DeclaresMemoryAndTime) {
  EXPECT_EQ(declared(R"(asm("st.u32 [%0], 1;" :: "l"(p));)"),
            R"(asm volatile("st.u32 [%0], 1;" :: "l"(p) : "memory");)");
  EXPECT_EQ(declared(R"(asm("mov.u32 %0, %%clock;" : "=r"(t));)"),
            R"(asm volatile("mov.u32 %0, %%clock;" : "=r"(t));)");
}

TEST(InlinePtx, CorrectsAnOutputThatIsReadAndAnInputThatIsWritten) {
  EXPECT_EQ(declared(R"(asm("add.u32 %0, %0, 1;" : "=r"(a));)"), R"(asm("add.u32 %0, %0, 1;" : "+r"(a));)");
  EXPECT_EQ(
      declared(R"(asm("not.b32 %1, %1; mov.b32 %0, %1;" : "=r"(a) : "r"(b));)"),
      R"(asm("{ .reg .b32 in1; mov.b32 in1, %1; " "not.b32 in1, in1; mov.b32 %0, in1;" " }" : "=r"(a) : "r"(b));)");
}

TEST(InlinePtx, LeavesASoundStatementAlone) {
  EXPECT_EQ(
      declared(R"(asm("{\n\t.reg .u32 t;\n\tadd.cc.u32 t, %1, %1;\n\taddc.u32 %0, t, 0;\n}" : "=r"(a) : "r"(b));)"),
      "");
  EXPECT_EQ(declared(R"(asm volatile("st.u32 [%0], 1;" :: "l"(p) : "memory");)"), "");
}

TEST(ConditionalCode, GivesBothBuildsTheReleaseBuildsMacros) {
  Examination examination = examined("assert(f()); int a[N], b[M];\n#ifdef __CUDACC_DEBUG__\n#endif\n");
  examination.settings.release.flags = {"-DNDEBUG", "-D", "N=4"};
  examination.settings.common_flags = {"-DM=2"};
  EXPECT_EQ(
      probed(conditional_code, examination),
      "#define CUSHRINK_N 4\n(void)sizeof(f()); int a[CUSHRINK_N], b[M];\n#ifdef CUSHRINK___CUDACC_DEBUG__\n#endif\n");
  EXPECT_EQ(probed(conditional_code, examined("assert(f());")), "");
}

TEST(Doubts, SpareTheCompilerUnlessTheEvidenceIsWhole) {
  const auto doubt = [](const std::function<void(Examination&)>& change) {
    Examination examination = examined("");
    examination.release.ptx = ".entry k { atom.global.add.u32 %r1, [%rd1], 1; ret; } .entry m { mov.u32 %r1, 0; }";
    examination.debug.output = "sum 1.5 of 10";
    examination.release.output = "sum 2.5 of 10";
    change(examination);
    return reason_to_doubt(examination, true).value_or(Doubt{}).reason;
  };
  EXPECT_EQ(doubt([](Examination&) {}), "");
  EXPECT_THAT(doubt([](Examination& it) { it.checked = false; }), HasSubstr("whole run"));
  EXPECT_THAT(doubt([](Examination& it) { it.divergence.rate = 0.5; }), HasSubstr("some runs"));
  EXPECT_THAT(doubt([](Examination& it) { it.divergence = {Divergence::Kind::hang, Side::debug}; }),
              HasSubstr("endless"));
  EXPECT_THAT(doubt([](Examination& it) { it.release.ptx = "red.global.add.f32 [%rd1], %f1;"; }), HasSubstr("add.f32"));
  EXPECT_THAT(doubt([](Examination& it) { it.release.ptx = "atom.exch.b32 %r1, [%rd1], 1; st.u32 [%rd2], %r1;"; }),
              HasSubstr("atom.exch"));
  EXPECT_THAT(doubt([](Examination& it) { it.release.output = "sum 1.500001 of 10"; }), HasSubstr("rounding"));
}

// Each attempt's program, for a finding between the lines that hold these texts.
std::vector<std::string> attempts(Fault kind, const std::string& text, const std::string& read,
                                  const std::string& write = "") {
  Examination examination = examined(text);
  const auto at = [&](const std::string& part) { return static_cast<std::uint32_t>(text.find(part)); };
  examination.findings = {
      {.kind = kind, .access = {.offset = at(read)}, .other = Access{.offset = at(write), .writes = true}}};
  Lab lab(examination);
  std::vector<std::string> programs;
  for (const Attempt& attempt : attempts_for(lab, examination.findings.front())) {
    programs.push_back(lab.source.apply(attempt.edit).text());
  }
  return programs;
}

TEST(Fixes, PutABarrierOutsideTheCondition) {
  const std::string start = "__global__ void k(int *p) {\n  if (threadIdx.x == 0) {\n    p[0] = 1;\n  }\n";
  EXPECT_THAT(attempts(Fault::global_race, start + "  p[1] = *p;\n}", "p[1]", "p[0]"),
              Contains(start + "  __syncthreads();\n  p[1] = *p;\n}"));
}

TEST(Fixes, MakeAnUpdateAtomicOrItsVariableVolatile) {
  const auto programs = attempts(Fault::global_race, "__global__ void k(int *p) {\n*p = max(*p, 3);\n}", "max", "max");
  EXPECT_THAT(programs, Contains("__global__ void k(int *p) {\natomicMax(&*p, 3);\n}"));
  EXPECT_THAT(programs, Contains("__global__ void k(volatile int *p) {\n*p = max(*p, 3);\n}"));
}

TEST(Fixes, InitialiseWhatTheLineReads) {
  EXPECT_THAT(attempts(Fault::uninitialised_read, "__device__ int f() { int a, b = 1, c;\nreturn a + b; }", "return"),
              ::testing::ElementsAre("__device__ int f() { int a = 0, b = 1, c;\nreturn a + b; }"));
}

TEST(Fixes, KeepTheBracketsOfNestedExpressions) {
  EXPECT_THAT(attempts(Fault::signed_overflow, "__device__ int f(int a) {\nreturn a * a + a; }", "return"),
              ::testing::ElementsAre("__device__ int f(int a) {\nreturn static_cast<int>(static_cast<int>(a * "
                                     "static_cast<unsigned>(a)) + static_cast<unsigned>(a)); }"));
}

TEST(Cause, SurvivesJson) {
  const Cause cause{"miscompile", Origin{"a.cu", 3},    "ptxas", "Why.", "Next.", {}, {"-O0"},
                    {"Seen."},    {{"Fix", "@@", true}}};
  const nlohmann::json json = cause;
  EXPECT_EQ(json["line"], 3);
  EXPECT_EQ(nlohmann::json(json.get<Cause>()), json);
  EXPECT_TRUE(nlohmann::json(Cause{})["stage"].is_null());
}

}  // namespace
}  // namespace cushrink::cause

// What the experiments change in a program, and what is made of their results. The corpus tests run them.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "helpers/programs.h"
#include "oracle/diagnosis/cause.h"
#include "oracle/diagnosis/doubts.h"
#include "oracle/fault/guards.h"
#include "oracle/fault/repairs.h"
#include "oracle/run/program_testbed.h"
#include "source/transfer.h"

namespace cushrink::diagnosis {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using FindingKind = emulator::Finding::Kind;

const Divergence wrong_output{Divergence::Kind::output};

// The program that tests the cure, or "" if it is ruled out.
std::string changed(Cure cure, const std::string& text, const Settings& settings = testing::on_emulator()) {
  ProgramTestbed testbed(Source(text, "a.cu"), {}, settings, {});
  const std::optional<Change> change = change_for(cure, {testbed, {}, wrong_output});
  return change ? testbed.source().apply(change->remedy.edit()).text() : "";
}

std::string declared(const std::string& statement) { return changed(Cure::declared_asm, statement); }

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
  Settings settings = testing::on_emulator();
  settings.release.flags = {"-DNDEBUG", "-D", "N=4"};
  settings.common_flags = {"-DM=2"};
  EXPECT_EQ(changed(Cure::same_macros,
                    "#include <assert.h>\nassert(f()); int a[N], b[M];\n#ifdef __CUDACC_DEBUG__\n#endif\n", settings),
            "#define CUSHRINK_N 4\n#include <assert.h>\n(void)sizeof(f()); int a[CUSHRINK_N], b[M];\n#ifdef "
            "CUSHRINK___CUDACC_DEBUG__\n#endif\n");
  EXPECT_EQ(changed(Cure::same_macros, "assert(f());"), "");
}

TEST(Cures, AnExperimentThatDoesNotBuildProvesNothing) {
  ProgramTestbed testbed(Source("int main() {}\n", "a.cu"), {}, testing::on_emulator(), {.compile_seconds = 60});
  const Change change{{.sites = {{.edit = Edit::insert(0, "#error\n")}}}};
  EXPECT_EQ(try_change(change, {testbed, {Way{Side::debug}, Way{Side::release}}, wrong_output}),
            CureResult::inconclusive);
}

TEST(Doubts, SpareTheCompilerUnlessTheEvidenceIsWhole) {
  const std::string harmless = ".entry k() { atom.global.add.u32 %r1, [%rd1], 1; ret; } .entry m() { mov.u32 %r1, 0; }";
  const auto doubt = [&](const std::function<void(Fault&)>& change, const std::string& code = "") {
    Fault fault{.contrast = Contrast::builds_on_gpu,
                .symptom = wrong_output,
                .ptx_agrees = true,
                .witnessed = Side::debug,
                .checked = true};
    change(fault);
    return reason_to_doubt(fault, wrong_output, code.empty() ? harmless : ".entry k() { " + code + " }")
        .value_or(Doubt{})
        .reason;
  };
  EXPECT_EQ(doubt([](Fault&) {}), "");
  EXPECT_THAT(doubt([](Fault& it) { it.checked = false; }), HasSubstr("whole launch"));
  EXPECT_THAT(doubt([](Fault& it) { it.findings = {{}}; }), HasSubstr("the checker reports"));
  EXPECT_THAT(doubt([](Fault& it) { it.trials = {{Cure::no_contraction, CureResult::inconclusive}}; }),
              HasSubstr("-fmad=false"));
  EXPECT_THAT(doubt([](Fault& it) { it.witnessed.reset(); }), HasSubstr("which of the two"));
  EXPECT_THAT(doubt([](Fault& it) { it.contrast = Contrast::builds_on_emulator; }), HasSubstr("overflows"));
  EXPECT_THAT(doubt([](Fault& it) { it.symptom.rate = 0.5; }), HasSubstr("some runs"));
  EXPECT_THAT(doubt([](Fault& it) { it.symptom = {Divergence::Kind::hang, Side::debug}; }), HasSubstr("endless"));
  EXPECT_THAT(doubt([](Fault& it) { it.symptom.only_rounding = true; }), HasSubstr("rounding"));
  EXPECT_THAT(doubt([](Fault&) {}, "red.global.add.f32 [%rd1], %f1;"), HasSubstr("add.f32"));
  EXPECT_THAT(doubt([](Fault&) {}, "atom.exch.b32 %r1, [%rd1], 1; st.u32 [%rd2], %r1;"), HasSubstr("atom.exch"));
}

// Each repair's program, for a finding between these texts.
std::vector<std::string> repairs(FindingKind kind, const std::string& text, const std::string& read,
                                 const std::string& write = "") {
  const auto at = [&](const std::string& part) { return static_cast<std::uint32_t>(text.find(part)); };
  const Finding finding{.kind = kind,
                        .access = {.offset = at(read)},
                        .other = Access{.offset = at(write), .writes = true},
                        .relation = emulator::Finding::Relation::warps};
  const Source source(text, "a.cu");
  std::vector<std::string> programs;
  for (const Repair& repair : repairs_for(parse(source, dialect_of(testing::on_emulator())).value(), finding, {}))
    programs.push_back(source.apply(repair.edit).text());
  return programs;
}

TEST(Repairs, PutABarrierOutsideTheCondition) {
  const std::string start = "__global__ void k(int *p) {\n  if (threadIdx.x == 0) {\n    p[0] = 1;\n  }\n";
  EXPECT_THAT(repairs(FindingKind::global_race, start + "  p[1] = *p;\n}", "p[1]", "p[0]"),
              Contains(start + "  __syncthreads();\n  p[1] = *p;\n}"));
}

TEST(Repairs, MakeAnUpdateAtomic) {
  const auto programs =
      repairs(FindingKind::global_race, "__global__ void k(int *p) {\n*p = max(*p, 3);\n}", "max", "max");
  EXPECT_THAT(programs, Contains("__global__ void k(int *p) {\natomicMax(&*p, 3);\n}"));
}

TEST(Repairs, InitialiseWhatTheLineReads) {
  EXPECT_THAT(
      repairs(FindingKind::uninitialised_read, "__device__ int f() { int a, b = 1, c;\nreturn a + b; }", "return"),
      ::testing::ElementsAre("__device__ int f() { int a = 0, b = 1, c;\nreturn a + b; }"));
}

TEST(Repairs, KeepTheBracketsOfNestedExpressions) {
  EXPECT_THAT(repairs(FindingKind::signed_overflow, "__device__ int f(int a) {\nreturn a * a + a; }", "return"),
              ::testing::ElementsAre("__device__ int f(int a) {\nreturn static_cast<int>(static_cast<int>(a * "
                                     "static_cast<unsigned>(a)) + static_cast<unsigned>(a)); }"));
}

TEST(Repairs, BraceALoopsBodyForABarrierOnItsWayBack) {
  EXPECT_THAT(
      repairs(FindingKind::shared_race, "__device__ void f(int *);\n__global__ void k(int *p) {\nfor (;;) f(p);\n}",
              "f(p)", "f(p)"),
      Contains("__device__ void f(int *);\n__global__ void k(int *p) {\nfor (;;) { f(p);\n__syncthreads();\n}\n}"));
}

TEST(Repairs, PassAPolledFlagWithAtomics) {
  EXPECT_THAT(repairs(FindingKind::global_race, "__global__ void k(int *p) {\n*p = 1;\nwhile (p[0] == 0) {}\n}",
                      "while", "*p = 1"),
              Contains("__global__ void k(int *p) {\n__threadfence(), atomicExch(&*p, 1);\nwhile (atomicAdd(&p[0], 0) "
                       "== 0) {} __threadfence();\n}"));
}

TEST(Repairs, MoveFromASliceToTheProgram) {
  const Source program("int host;\nvoid k() {\n  a[i] = 1; b[i] = 2;\n}\n", "a.cu");
  const Source slice = program.apply(Edit::remove({0, 10}) + Edit::replace({25, 26}, "(i + 3)"));
  const Edit edit = Edit::insert(static_cast<std::uint32_t>(slice.text().find(" b[")), " wait();");
  EXPECT_EQ(program.apply(transfer(edit, slice, program).value()).text(),
            "int host;\nvoid k() {\n  a[i] = 1; wait(); b[i] = 2;\n}\n");
  EXPECT_FALSE(transfer(Edit::insert(4, "x"), program, slice));
}

TEST(Cause, SurvivesJson) {
  const Cause cause{CauseKind::miscompile, Origin{"a.cu", 3}, "ptxas", "Why.", "Next.", {}, {"-O0"}, {"Seen."},
                    {{"Fix", "@@", true}}};
  const nlohmann::json json = cause;
  EXPECT_EQ(json["line"], 3);
  EXPECT_EQ(nlohmann::json(json.get<Cause>()), json);
}

TEST(Cause, HasANameAndATitleForEveryKind) {
  for (int kind = 0; kind <= static_cast<int>(CauseKind::compiler_crash); kind++) {
    const Cause cause = cause_of(static_cast<CauseKind>(kind));
    EXPECT_THAT(std::string(title(cause.kind)), HasSubstr(" "));
    EXPECT_EQ(nlohmann::json(cause).get<Cause>().kind, cause.kind);
  }
}

}  // namespace
}  // namespace cushrink::diagnosis

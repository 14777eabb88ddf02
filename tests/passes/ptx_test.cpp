#include <random>

#include "results_of.h"

namespace cushrink::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

const std::string header = ".version 9.0\n.target sm_90\n.address_size 64\n";
const std::string opening =
    header + ".entry k(.param .u64 p) {\n.reg .pred %p<9>; .reg .b16 %h<9>; .reg .b32 %r<9>; .reg .b64 %rd<9>;\n";

Texts in_file(std::string_view pass, const std::string& text) { return results_of(pass, text, Language::ptx); }

// The bodies that come of the edits which leave the kernel's opening alone.
Texts in_body(std::string_view pass, const std::string& body) {
  Texts bodies;
  for (const std::string& result : in_file(pass, opening + body + "}")) {
    if (result.starts_with(opening))
      bodies.push_back(result.substr(opening.size(), result.size() - opening.size() - 1));
  }
  return bodies;
}

TEST(RemovePtxDebugInformation, CanKeepTheLineNumbers) {
  EXPECT_THAT(in_file("remove-ptx-debug-information", R"(.version 9.0
.target sm_90, debug
.entry k() {
.loc 1 2 3, function_name $L__name, inlined_at 1 7 1
ret; }
.file 1 "a.py"
.section .debug_str { $L__name: .b8 102, 0 })"),
              Are({".version 9.0 .target sm_90 .entry k() { ret; }",
                   R"(.version 9.0 .target sm_90 .entry k() { .loc 1 2 3, function_name $L__name, inlined_at 1 7 1
                      ret; } .file 1 "a.py")"}));
}

TEST(RemovePtxFunctions, KeepsTheHeader) {
  EXPECT_THAT(in_file("remove-ptx-functions", header + ".global .b8 a[2] = {1, 2};\n.func f() { ret; }\n"),
              Are({header + ".global .b8 a[2] = {1, 2};", header + ".func f() { ret; }"}));
}

TEST(RemoveDeadPtx, RemovesUnusedCyclesAndUnreachableCode) {
  EXPECT_THAT(
      in_body("remove-dead-ptx",
              "L: add.u32 %r1, %r2, 1; add.u32 %r2, %r1, 1; atom.inc.u32 %r3, [%rd1], 9;"
              "add.u32 %r3, %r3, 1; setp.eq.u32 %p1, %r3, 0; @%p1 bra L; ret; trap;"),
      Include("L: atom.inc.u32 %r3, [%rd1], 9; add.u32 %r3, %r3, 1; setp.eq.u32 %p1, %r3, 0; @%p1 bra L; ret;"));
}

TEST(RemoveDeadPtx, TellsNamesInInnerBracesApart) {
  EXPECT_THAT(in_file("remove-dead-ptx",
                      ".entry k() { .reg .b32 a, t, b; W: { .reg .pred t; W: @t bra W; } { st.u32 [0], a; } }"),
              Are({".entry k() { .reg .b32 a; { .reg .pred t; W: @t bra W; } { st.u32 [0], a; } }",
                   ".entry k() { .reg .b32 a, t, b; W: { .reg .pred t; W: @t bra W; } st.u32 [0], a; }"}));
}

TEST(RemoveDeadPtx, RemovesABranchToTheNextInstruction) {
  EXPECT_THAT(in_body("remove-dead-ptx", "setp.eq.u32 %p1, %r1, 0; @%p1 bra L; L: ret;"), Include("L: ret;"));
}

TEST(StoreEarlierPtxValues, KeepsTheAddressAndWhatTheValueNeeds) {
  const std::string start = "ld.param.u64 %rd1, [p]; ld.global.u16 %h1, [%rd1];";
  const std::string staging = "cvt.s32.s16 %r1, %h1; st.shared.u32 [0], %r1; bar.sync 0; ld.shared.u32 %r2, [4];";
  EXPECT_THAT(in_body("store-earlier-ptx-values",
                      start + staging + "not.b32 %r3, %r2; @%p1 st.global.u32 [%rd1+4], %r3; bar.sync 1;"),
              Are({start + "@%p1 st.global.b16 [%rd1+4], %h1;",
                   start + "cvt.s32.s16 %r1, %h1; @%p1 st.global.b32 [%rd1+4], %r1;",
                   start + staging + "@%p1 st.global.b32 [%rd1+4], %r2;"}));
}

TEST(RemovePtxOpcodes, TakesTheOperandsAlong) {
  EXPECT_THAT(in_body("remove-ptx-opcodes", "mov.u32 %r1, 1; bar.sync %r1; st.u32 [0], 1; bar.sync 0;"),
              Are({"st.u32 [0], 1;"}));
}

TEST(RemovePtxBlocks, KeepsLabelsAndDeclarations) {
  EXPECT_THAT(in_body("remove-ptx-blocks", "mov.pred %p1, 1; @%p1 bra L; { .param .b32 a; call f, (a); } L: ret;"),
              Are({"mov.pred %p1, 1; @%p1 bra L; L: ret;", "{ .param .b32 a; call f, (a); } L: ret;",
                   "mov.pred %p1, 1; @%p1 bra L; { .param .b32 a; } L: ret;",
                   "mov.pred %p1, 1; @%p1 bra L; { .param .b32 a; call f, (a); } L:"}));
}

TEST(RunPtxLoopsOnce, DropsTheStepsButKeepsWhatIsReadAfterTheLoop) {
  EXPECT_THAT(in_body("run-ptx-loops-once",
                      "L: ld.u32 %r1, [%rd1]; add.u32 %r2, %r2, %r1; add.u64 %rd1, %rd1, 4;"
                      "setp.ne.u32 %p1, %r1, 0; @%p1 bra L; st.u32 [%rd2], %r2;"),
              Are({"L: ld.u32 %r1, [%rd1]; add.u32 %r2, %r2, %r1; st.u32 [%rd2], %r2;"}));
}

TEST(RemovePtxInstructions, OffersAnEffectWithAndWithoutItsOperands) {
  EXPECT_THAT(in_body("remove-ptx-instructions", ".loc 1 2 3\nmov.b64 {%r1, %r2}, %rd1; st.u32 [0], %r2;"),
              Are({".loc 1 2 3", ".loc 1 2 3 mov.b64 {%r1, %r2}, %rd1;", ".loc 1 2 3 st.u32 [0], %r2;",
                   "mov.b64 {%r1, %r2}, %rd1; st.u32 [0], %r2;"}));
}

TEST(DropPtxGuards, LeavesTheBranchThatClosesALoop) {
  EXPECT_THAT(in_body("drop-ptx-guards", "L: setp.eq.u32 %p1, %r1, 0; @!%p1 st.u32 [0], 1; @%p2 bra L;"),
              Are({"L: st.u32 [0], 1; @%p2 bra L;"}));
}

TEST(LoadPtxFromGlobal, DropsTheStaging) {
  EXPECT_THAT(
      in_body("load-ptx-from-global",
              "mov.u32 %r1, tile; cp.async.cg.shared.global [%r1], [%rd1+16], 16; cp.async.wait_all; bar.sync 0;"
              "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r2, %r3}, [%r1]; st.global.u32 [%rd2], %r3;"),
      Are({"ld.global.b32 %r3, [%rd1+16]; st.global.u32 [%rd2], %r3;"}));
}

TEST(SimplifyPtxAddresses, StartsFromTheBuffer) {
  const std::string start = "ld.param.u64 %rd1, [p];";
  const std::string thread = "mov.u32 %r1, %tid.x;";
  const std::string simple = start + thread + "mad.wide.u32 %rd3, %r1, 2, %rd1; st.global.u16 [%rd3+8], 1;";
  EXPECT_THAT(in_body("simplify-ptx-addresses", start + thread +
                                                    "xor.b32 %r2, %r1, 5; mul.wide.u32 %rd2, %r2, 6;"
                                                    "add.s64 %rd3, %rd2, %rd1; st.global.u16 [%rd3+8], 1;"),
              Are({start + "st.global.u16 [%rd1], 1;", simple}));
  EXPECT_THAT(in_body("simplify-ptx-addresses", simple), Are({start + "st.global.u16 [%rd1], 1;"}));
}

TEST(BypassPtxInstructions, PutsAnOperandWhereTheResultWasRead) {
  EXPECT_THAT(
      in_body("bypass-ptx-instructions", "mov.u32 %r1, 7; add.u32 %r3, %r1, %r2; st.u32 [%r3], %r3;"),
      Are({"add.u32 %r3, 7, %r2; st.u32 [%r3], %r3;", "mov.u32 %r1, 7; st.u32 [%r1], %r1;", "st.u32 [%r2], %r2;"}));
}

TEST(BypassPtxInstructions, MovesToARegisterThatHasSeveralWriters) {
  EXPECT_THAT(in_body("bypass-ptx-instructions", "cvt.u32.u16 %r1, %h1; @%p1 add.u32 %r1, %r1, %r2; st.u32 [0], %r1;"),
              Are({"cvt.u32.u16 %r1, %h1; @%p1 mov.b32 %r1, %r2; st.u32 [0], %r1;"}));
}

TEST(ReplacePtxOperands, SpellsConstantsByTheirType) {
  EXPECT_THAT(in_body("replace-ptx-operands", "neg.f32 %r1, %r2; st.u32 [%rd1+4], 1;"),
              Are({"mov.b32 %r1, 0; st.u32 [%rd1+4], 1;", "mov.b32 %r1, 1; st.u32 [%rd1+4], 1;",
                   "neg.f32 %r1, 0f00000000; st.u32 [%rd1+4], 1;", "neg.f32 %r1, 0f3F800000; st.u32 [%rd1+4], 1;",
                   "neg.f32 %r1, %r2; st.u32 [%rd1], 1;", "neg.f32 %r1, %r2; st.u32 [%rd1+4], 0;"}));
}

TEST(NarrowPtxVectors, KeepsEachElementInItsPlace) {
  EXPECT_THAT(
      in_body("narrow-ptx-vectors", "ld.global.v4.b32 {%r1, %r2, %r3, _}, [%rd1+16]; st.v2.u32 [%rd1], {7, %r3};"),
      Are({"ld.global.b32 %r3, [%rd1+24]; st.v2.u32 [%rd1], {7, %r3};", "st.u32 [%rd1], 7;",
           "ld.global.v4.b32 {%r1, %r2, %r3, _}, [%rd1+16]; st.u32 [%rd1+4], %r3;"}));
}

TEST(RemovePtxParameters, TakesOnlyThoseOfAKernelThatItDoesNotMention) {
  const std::string body = "{ ld.param.u32 r, [b+4]; }";
  EXPECT_THAT(
      in_file("remove-ptx-parameters", ".entry k(.param .u32 a, .param .align 4 .b8 b[8], .param .u64 c)" + body),
      Are({".entry k(.param .u32 a, .param .align 4 .b8 b[8])" + body,
           ".entry k(.param .align 4 .b8 b[8], .param .u64 c)" + body}));
  EXPECT_THAT(in_file("remove-ptx-parameters", ".func f(.param .u32 a) { ret; }"), IsEmpty());
}

TEST(DropPtxQualifiers, DropsOneAtATime) {
  EXPECT_THAT(
      in_file("drop-ptx-qualifiers", ".visible .entry k(.param .u64 .ptr .global .align 1 p) .reqntid 32, 2 {}"),
      Are({".visible .entry k(.param .u64 .ptr .global .align 1 p) {}",
           ".entry k(.param .u64 .ptr .global .align 1 p) .reqntid 32, 2 {}",
           ".visible .entry k(.param .u64 p) .reqntid 32, 2 {}"}));
  EXPECT_THAT(in_body("drop-ptx-qualifiers", "ld.global.L1::evict_last.b32 { %r1 }, [ %rd1 + 0 ];"),
              Are({"ld.global.b32 { %r1 }, [ %rd1 + 0 ];", "ld.global.L1::evict_last.b32 %r1, [%rd1];"}));
}

TEST(RenumberPtxRegisters, ClosesGapsAndJoinsDeclarations) {
  EXPECT_THAT(
      in_file("renumber-ptx-registers", ".entry k() { .reg .b32 %r<90>; .reg .b32 t; add.u32 %r70, %r8, %r70; }"),
      Are({".entry k() { .reg .b32 %r<2>; .reg .b32 t; add.u32 %r0, %r1, %r0; }",
           ".entry k() { .reg .b32 %r<90>, t; add.u32 %r70, %r8, %r70; }"}));
}

TEST(LayOutPtx, JoinsTheLinesOfAStatementButNotAcrossAComment) {
  const std::string tidy = ".entry k(.param .u64 p, // out\n\t.param .u64 q) {\n\tst.u32 [p], 1;\n\tcall f, (a);\n}\n";
  EXPECT_THAT(in_file("lay-out-ptx",
                      ".entry k(\n\t.param .u64 p, // out\n\t.param .u64 q\n)\n{\n\n"
                      "    st.u32 \t[ p ], 1;\n\tcall f,\n\t(\n\ta\n\t);\n}\n"),
              ElementsAre(tidy));
  EXPECT_THAT(in_file("lay-out-ptx", tidy), IsEmpty());
}

TEST(PtxPasses, TakeMangledText) {
  const std::string original = opening + R"(.loc 1 2 3
    ld.param.u64 %rd1, [p]; mov.u32 %r1, %tid.x; mul.wide.u32 %rd2, %r1, 4; add.s64 %rd3, %rd1, %rd2;
    L: cp.async.ca.shared.global [%r1], [%rd3], 4; ld.shared.v2.b32 {%r2, %r3}, [%r1+8]; T: .branchtargets L;
    { .reg .pred q; setp.eq.u32 q|%p1, %r2, 0; @!q bra L; } st.global.v2.b32 [%rd3], {%r2, 1}; ret; }
    .global .u64 table[1] = {generic(k)}; .section .debug_info { .b64 L })";
  std::mt19937 random(1);
  std::size_t edits = 0;
  for (int round = 0; round < 150; ++round) {
    std::string text = original;
    for (int i = 0; i < 3; ++i)
      text.replace(random() % text.size(), random() % 12, original.substr(random() % original.size(), random() % 6));
    for (const Pass* pass : all_passes()) {
      if (pass->reads(Language::ptx) && !pass->reads(Language::cuda)) edits += in_file(pass->name(), text).size();
    }
  }
  EXPECT_GT(edits, 1000);
}

}  // namespace
}  // namespace cushrink::testing

#include "passes/results_of.h"
#include "support/files.h"

namespace cushrink::testing {
namespace {

TEST(ExpandMacros, WritesOutNestedUsesAndThoseInOtherMacros) {
  EXPECT_THAT(results_of("expand-macros", "#define SQ(x) ((x) * (x))\n#define N SQ(2)\nint a = SQ(SQ(b)) + N;"),
              Are({"#define N ((2) * (2))\nint a = ((((b) * (b))) * (((b) * (b)))) + N;",
                   "#define SQ(x) ((x) * (x))\nint a = SQ(SQ(b)) + SQ(2);"}));
}

TEST(ExpandMacros, PastesStringisesAndPassesOnTheRest) {
  EXPECT_THAT(results_of("expand-macros",
                         "#define LOG(n, ...) \\\n log_##n(#n, ##__VA_ARGS__)\nLOG(a); LOG(b, f(1, 2), \"3\");"),
              Are({"log_a(\"a\"); log_b(\"b\", f(1, 2), \"3\");"}));
}

TEST(ExpandMacros, KeepsToTheLinesBetweenDefineAndUndef) {
  EXPECT_THAT(results_of("expand-macros", "int N;\n#define N -1\nint a = -N;\n#undef N\nint b = N;"),
              Are({"int N; int a = - -1; int b = N;"}));
}

TEST(ExpandMacros, LeavesAMacroThatIsAskedForOrDefinedTwice) {
  EXPECT_THAT(
      results_of("expand-macros",
                 "#define A 1\n#ifdef A\n#define B 1\n#else\n#define B 2\n#endif\n#define C C\nint a = A + B + C;"),
      Are({}));
}

TEST(RemoveMacros, LeavesNothingOrAnArgument) {
  EXPECT_THAT(
      results_of("remove-macros", "#define UNUSED 1\n#define CHECK(c) if (c) abort()\nvoid f() { CHECK(g()); }"),
      Are({"#define CHECK(c) if (c) abort()\nvoid f() { CHECK(g()); }", "#define UNUSED 1\nvoid f() { ; }",
           "#define UNUSED 1\nvoid f() { g(); }"}));
}

TEST(ResolveConditionals, TriesTheBranchThatIsCompiledFirst) {
  EXPECT_THAT(results_of("resolve-conditionals", "#if 0\na\n#elif defined(__CUDACC__)\nb\n#else\nc\n#endif\nd"),
              Are({"b d", "a d", "c d", "d"}));
}

TEST(ResolveConditionals, MatchesNestedOnesAndPassesOverStrayLines) {
  EXPECT_THAT(results_of("resolve-conditionals", "#endif\n#ifndef G\n#ifdef X\na\n#endif\n#endif\n#if 1"),
              Are({"#endif\n#ifdef X\na\n#endif\n#if 1", "#endif\n#ifndef G\n#endif\n#if 1", "#endif\n#if 1",
                   "#endif\n#ifndef G\na\n#endif\n#if 1"}));
}

TEST(InlineIncludes, InlinesAHeaderOnceAndStillFindsItsNeighbours) {
  const ScratchFolder folder;
  fs::create_directory(folder / "lib");
  write_file(folder / "lib/a.h", "#pragma once\r\n#include \"b.h\"\r\nint a;");
  write_file(folder / "lib/b.h", "int b;\n");
  const Source source("#include <cstdio>\n#include \"lib/a.h\"\n#include <lib/a.h>\nint c;\n");
  const Dialect dialect{.language = Language::cxx, .flags = {"-I" + folder.path().string()}};
  const Pass& pass = **std::ranges::find(all_passes(), "inline-includes", &Pass::name);
  Proposals edits;
  pass.propose({source, tokenize(source.text()), dialect}, edits);
  ASSERT_EQ(edits.size(), 1U);
  EXPECT_EQ(source.apply(edits[0]).text(), "#include <cstdio>\n#include \"lib/b.h\"\nint a;\nint c;\n");
}

}  // namespace
}  // namespace cushrink::testing

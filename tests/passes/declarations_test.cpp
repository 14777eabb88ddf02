#include "passes/results_of.h"

namespace cushrink::testing {
namespace {

Texts results_in_cxx(std::string_view pass, const std::string& text) { return results_of(pass, text, Language::cxx); }

TEST(RemoveUnusedDeclarations, TakesWhatOnlyTheUnusedOneUses) {
  EXPECT_THAT(results_in_cxx("remove-unused-declarations",
                             "typedef int T; struct S { T x; }; int g; int f(S); int f(S s) { return f(s) + g; } int "
                             "main() { return g; }"),
              Include("int g; int main() { return g; }"));
}

TEST(RemoveUnusedDeclarations, TakesOneOfAList) {
  EXPECT_THAT(results_in_cxx("remove-unused-declarations", "enum { a, b }; int main() { int x = a, y; return x; }"),
              Are({"enum { a }; int main() { int x = a, y; return x; }",
                   "enum { a, b }; int main() { int x = a; return x; }"}));
}

TEST(RemoveUnusedDeclarations, KeepsWhatAMacroOrTheCompilerUses) {
  EXPECT_THAT(
      results_in_cxx("remove-unused-declarations",
                     "#define G g\nint g; struct S { S() {} ~S() {} }; int main() { S s; return G + sizeof s; }"),
      Are({}));
}

TEST(RemoveFunctions, ReplacesTheCallsOrTheBody) {
  EXPECT_THAT(results_in_cxx("remove-functions", "int f(int a) { return a + 1; } int g = f(f(1)) + 2;"),
              Are({"int g = 0 + 2;", "int f(int a) { return 0; } int g = f(f(1)) + 2;"}));
}

TEST(RemoveVariables, TakesABufferWithItsAllocationAndFilling) {
  EXPECT_THAT(results_of("remove-variables",
                         "int main() { int *p; cudaMallocManaged(&p, 4 * sizeof *p); p[0] = 1;"
                         " for (int i = 0; i < 4; i++) { p[i] = i; } cudaDeviceSynchronize(); cudaFree(p); }"),
              Are({"int main() { cudaDeviceSynchronize(); }"}));
}

TEST(RemoveVariables, MakesReadsConstantAndKeepsCalls) {
  EXPECT_THAT(results_in_kernel("remove-variables", "int a = 5; a += atomicAdd(p, 1); if (n) a++; *p = a;"),
              Are({"atomicAdd(p, 1); if (n); *p = 5;"}));
}

TEST(RemoveParameters, TakesTheLaunchsArgumentAndItsBuffer) {
  EXPECT_THAT(
      results_of("remove-parameters",
                 "__global__ void k(int *in, short n) { printf(\"\", n); }"
                 "int main() { int *in; cudaMallocManaged(&in, sizeof *in); *in = 1; k<<<1, 1>>>(in, 65537); }"),
      Are({"__global__ void k(short n) { printf(\"\", n); } int main() { k<<<1, 1>>>(65537); }",
           "__global__ void k(int *in) { printf(\"\", 1); }"
           "int main() { int *in; cudaMallocManaged(&in, sizeof *in); *in = 1; k<<<1, 1>>>(in); }"}));
}

TEST(RemoveParameters, ChangesPrototypesAndConstructors) {
  EXPECT_THAT(results_in_cxx("remove-parameters", "int f(int); int g = f(1); int f(int a) { return 2; }"),
              Are({"int f(); int g = f(); int f() { return 2; }"}));
  EXPECT_THAT(results_in_cxx("remove-parameters", "struct S { S(int a) {} }; S s(1);"),
              Are({"struct S { S() {} }; S s;"}));
}

TEST(RemoveParameters, LeavesAFunctionWhoseAddressIsTaken) {
  EXPECT_THAT(results_in_cxx("remove-parameters", "void f(int a) {} void (*g)(int) = f;"), Are({}));
}

TEST(RemoveResults, KeepsTheEffects) {
  EXPECT_THAT(results_in_cxx("remove-results", "int g; int f() { if (g) return g++; return 1; } int main() { f(); }"),
              Are({"int g; void f() { if (g) { g++; return; } } int main() { f(); }"}));
}

TEST(PropagateCopies, ConvertsConstantsAndCopies) {
  EXPECT_THAT(results_in_kernel("propagate-copies", "char a = 300; short b = n; *p = a + b;"),
              Are({"short b = n; *p = 44 + b;", "char a = 300; *p = a + (short)n;"}));
}

TEST(PropagateCopies, LeavesValuesThatChangeOrAreHidden) {
  EXPECT_THAT(results_in_kernel("propagate-copies", "int a = n, b = *p; n++; *p = 0; p[1] = a + b;"), Are({}));
  EXPECT_THAT(results_in_kernel("propagate-copies", "int a = n; { int n = *p; *p = a + n; }"), Are({}));
}

TEST(MergeDeclarations, MovesTheDeclarationDown) {
  EXPECT_THAT(results_in_kernel("merge-declarations", "int *a, i = 0; n++; a = p; for (i = 1; i < n; i++) *a = i;"),
              Are({"int i = 0; n++; int *a = p; for (i = 1; i < n; i++) *a = i;",
                   "int *a; n++; a = p; for (int i = 1; i < n; i++) *a = i;"}));
}

TEST(MergeDeclarations, LeavesAValueThatIsStillNeeded) {
  EXPECT_THAT(results_in_kernel("merge-declarations", "int a = 0, b = 0; if (n) { a = 1; } b = b + a;"), Are({}));
}

TEST(JoinDeclarations, JoinsThoseOfOneType) {
  EXPECT_THAT(results_in_kernel("join-declarations", "int a = 1; int *b; short c;"), Are({"int a = 1, *b; short c;"}));
}

TEST(UnifyVariables, LetsOneBufferServeTwice) {
  EXPECT_THAT(results_in_cxx("unify-variables", "void f(const int *a, int *b) { *b = *a; }"), Are({}));
  EXPECT_THAT(results_in_cxx("unify-variables", "void f(int *a, int *b) { *b = *a; }"),
              Are({"void f(int *b) { *b = *b; }", "void f(int *a) { *a = *a; }"}));
}

TEST(UnifyVariables, ReusesAnEarlierVariable) {
  EXPECT_THAT(results_in_kernel("unify-variables", "int a = *p; p[1] = a;"), Are({"p[1] = n;", "n = *p; p[1] = n;"}));
}

TEST(InlineAliases, WritesTheShortestSpelling) {
  EXPECT_THAT(results_in_cxx("inline-aliases", "typedef unsigned int U; U f(const U a) { return U(a); }"),
              Are({"unsigned f(const unsigned a) { return unsigned(a); }"}));
  EXPECT_THAT(results_in_cxx("inline-aliases", "typedef struct { int x; } S; S s;"),
              Are({"struct S { int x; }; S s;"}));
  EXPECT_THAT(results_in_cxx("inline-aliases", "using S = struct { int x; }; S s;"), Are({}));
}

TEST(InlineAliases, LeavesAPointerThatWouldChangeItsMeaning) {
  EXPECT_THAT(results_in_cxx("inline-aliases", "using P = int *; P a, b;"), Are({}));
}

TEST(ExpandLibraryTypes, WritesOutFixedWidthTypes) {
  EXPECT_THAT(results_in_cxx("expand-library-types", "#include <cstdint>\nstd::uint8_t a; int32_t b;"),
              Are({"#include <cstdint>\nunsigned char a; int b;"}));
}

TEST(SimplifyTypes, ChangesPointersOnlyTogether) {
  EXPECT_THAT(results_in_cxx("simplify-types", "float *a; float *b = a;"), Are({"int *a; int *b = a;"}));
}

TEST(SimplifyTypes, GivesAVariableTheTypeOfItsCasts) {
  EXPECT_THAT(results_in_kernel("simplify-types", "*p = (short)n;"),
              Include("__global__ void k(int *p, short n) { *p = n; }"));
}

TEST(DropSpecifiers, KeepsTheConstOfAConstant) {
  EXPECT_THAT(results_in_cxx("drop-specifiers", "static const int n = 2; int a[n]; inline void f(int *const p) {}"),
              Are({"const int n = 2; int a[n]; inline void f(int *const p) {}",
                   "static const int n = 2; int a[n]; void f(int *const p) {}",
                   "static const int n = 2; int a[n]; inline void f(int *p) {}"}));
}

TEST(ShrinkArrays, KeepsTheIndicesInside) {
  EXPECT_THAT(results_in_kernel("shrink-arrays", "int a[4] = {1, 2, 3, 4}; *p = a[n & 3] + a[n % 4] + a[3];"),
              Are({"int a[2] = {1, 2}; *p = a[n & 1] + a[n % 2] + a[1];"}));
}

TEST(ArrayToScalar, GivesOneVariableOrOneForEachElement) {
  EXPECT_THAT(results_in_kernel("array-to-scalar", "int a[3] = {5, 6}; *p = a[1] + a[2];"),
              Are({"int a = 6; *p = a + a;", "int a1 = 6, a2 = 0; *p = a1 + a2;"}));
  EXPECT_THAT(results_in_kernel("array-to-scalar", "__shared__ int a[2][3]; *p = a[n][1];"),
              Are({"__shared__ int a[3]; *p = a[1];"}));
}

TEST(RestoreNames, TakesOnlyNamesThatAreFree) {
  EXPECT_THAT(results_in_kernel("restore-names", "int a_2 = 1, n_2 = a_2;"), Are({"int a = 1, n_2 = a;"}));
}

}  // namespace
}  // namespace cushrink::testing

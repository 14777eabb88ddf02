#include "passes/results_of.h"

namespace cushrink::testing {
namespace {

// The one result of inlining the function or lambda of `before` or `body` in `int test(int n, int *p)`, as a body.
std::string inlined(const std::string& before, const std::string& body) {
  const std::string head = "int test(int n, int *p) {";
  const Texts results = results_of("inline-functions", before + head + body + '}', Language::cxx);
  if (results.size() != 1) return std::to_string(results.size()) + " results";
  const std::size_t begin = results[0].find(head) + head.size();
  return results[0].substr(begin, results[0].size() - begin - 1);
}

#define EXPECT_CODE(actual, expected) EXPECT_THAT(Texts{actual}, Are({expected}))

TEST(InlineFunctions, SubstitutesInOneExpressionAndRemovesTheFunction) {
  EXPECT_THAT(
      results_of("inline-functions",
                 "short f(char a, int b = 2) { return a * b; } int g(int n) { return n && f(n + 1); }", Language::cxx),
      Are({"int g(int n) { return n && (short)((char)(n + 1) * 2); }"}));
}

TEST(InlineFunctions, EvaluatesAnArgumentWithEffectsOnce) {
  EXPECT_CODE(inlined("int f(int a, int b) { return a * a; }", "return f(n++, ++*p);"),
              "int a = n++; ++*p; return a * a;");
}

TEST(InlineFunctions, RenamesWhatWouldClash) {
  EXPECT_CODE(inlined("int f(int n) { int p = n++; return p + n; }", "*p = f(n); return n;"),
              "int n_2 = n; int p_2 = n_2++; *p = p_2 + n_2; return n;");
}

TEST(InlineFunctions, CopiesAnArgumentThatTheBodyMayChange) {
  EXPECT_CODE(inlined("void f(int a, int *q) { *q = 0; q[1] = a; }", "if (n) f(*p, p); return n;"),
              "if (n) { int a = *p; *p = 0; p[1] = a; } return n;");
}

TEST(InlineFunctions, TurnsEarlyReturnsIntoJumps) {
  EXPECT_CODE(inlined("int f(int a) { if (a) return 1; return 2; }", "return f(n) + 1;"),
              "int result; do { if (n) { result = 1; break; } result = 2; } while (0); return result + 1;");
  EXPECT_CODE(inlined("void f(int &a) { while (a) if (--a) return; a = 5; }", "f(n); return n;"),
              "{ while (n) if (--n) goto done; n = 5; } done:; return n;");
}

TEST(InlineFunctions, BindsTheObjectOfAMethod) {
  EXPECT_CODE(inlined("struct S { int x; void add(int a) { x += a; this->x++; } };", "S s{}; s.add(n); return s.x;"),
              "S s{}; s.x += n; (&s)->x++; return s.x;");
  EXPECT_CODE(inlined("struct S { int x; int operator()(int a) const { return x + a; } };", "return S{1}(n);"),
              "S self = S{1}; return self.x + n;");
}

TEST(InlineFunctions, InlinesLambdas) {
  EXPECT_CODE(inlined("", "auto f = [&](int a) { n += a; }; f(2); return n;"), "n += 2; return n;");
  EXPECT_CODE(inlined("", "return [=] { return n; }();"), "return n;");
}

TEST(InlineFunctions, LeavesWhatWouldChangeItsMeaning) {
  EXPECT_EQ(inlined("", "auto f = [=] { return n; }; n++; return f();"), "0 results");
  EXPECT_EQ(inlined("int f(int *q) { ++*q; return 1; }", "return n && f(p);"), "0 results");
  EXPECT_EQ(inlined("int f(int *q) { ++*q; return 1; }", "while (f(p)) n++; return n;"), "0 results");
  EXPECT_EQ(inlined("int n; int f() { return n; }", "return f();"), "0 results");
  EXPECT_EQ(inlined("int f(int a) { return a ? f(a - 1) : 0; }", "return f(n);"), "0 results");
  EXPECT_EQ(inlined("class S { int x = 0; public: int get() { return x; } };", "S s; return s.get();"), "0 results");
  EXPECT_EQ(inlined("#define LEAVE return\nvoid f(int a) { if (a) LEAVE; a++; }", "f(n); return n;"), "0 results");
}

TEST(InlineCalls, InlinesEveryCallOfALongerFunction) {
  EXPECT_THAT(
      results_in_kernel("inline-calls", "f(p); f(p + 1);", "__device__ void f(int *q) { int t = *q; *q = t * t; }"),
      Are({"__global__ void k(int *p, int n) { int t = *p; *p = t * t; int *q = p + 1; int t_2 = *q; *q = t_2 * t_2; "
           "}"}));
}

}  // namespace
}  // namespace cushrink::testing

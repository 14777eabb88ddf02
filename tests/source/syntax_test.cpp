#include "source/syntax.h"

#include <gmock/gmock.h>

#include "helpers/dialects.h"
#include "source/format.h"
#include "source/literal.h"

namespace cushrink {
namespace {

using ::testing::ElementsAre;

Syntax parsed(const std::string& text, Language language = Language::cuda) {
  Syntax syntax = parse(Source(text), testing::dialect_for(language)).value();
  EXPECT_FALSE(syntax.has_errors());
  return syntax;
}

std::vector<std::string> texts(const Syntax& syntax, const Nodes& nodes, Range Node::* part = &Node::range) {
  std::vector<std::string> found;
  for (const Node* node : nodes) found.emplace_back(syntax.text(node->*part));
  return found;
}

// The last node with this text, which is the innermost.
const Node& at(const Syntax& syntax, std::string_view text) {
  const Node* found = nullptr;
  for (const Node& node : syntax.nodes()) {
    if (syntax.text(node.range) == text) found = &node;
  }
  if (!found) throw std::invalid_argument("no node is " + std::string(text));
  return *found;
}

TEST(Syntax, HostCodeHasMinAndMaxAsUnderNvcc) {
  const Syntax syntax = parsed(
      "#include <algorithm>\n__host__ __device__ int f(short n) { return min(n, n); }\n"
      "double g(int n) { using namespace std; return max(n, 2); }\ndouble h() { return max(1.f, 2.0); }");
  EXPECT_THAT(texts(syntax, syntax.all(Kind::function), &Node::name_range), ElementsAre("f", "g", "h"));
  EXPECT_EQ(at(syntax, "min(n, n)").type.spelling, "int");
  EXPECT_EQ(at(syntax, "max(1.f, 2.0)").type.spelling, "double");
}

TEST(Syntax, StatementsHoldTheirSemicolonsAndPragmas) {
  const Syntax syntax = parsed(
      "__global__ void k(int *p) { int a = 1, *b;\n#pragma unroll\nfor (;;) if (a) break; else a++;"
      " do p++; while (0); __shared__ int s[4]; l: return; }");
  EXPECT_THAT(texts(syntax, syntax.all(Kind::block)[0]->all(Role::statement)),
              ElementsAre("int a = 1, *b;", "\n#pragma unroll\nfor (;;) if (a) break; else a++;", "do p++; while (0);",
                          "__shared__ int s[4];", "l: return;"));
  EXPECT_THAT(texts(syntax, syntax.all(Kind::variable)), ElementsAre("a = 1", "*b", "s[4]"));
  EXPECT_EQ(at(syntax, "break;").target, syntax.all(Kind::for_loop)[0]);
  EXPECT_EQ(at(syntax, "4").role, Role::extent);
  EXPECT_TRUE(at(syntax, "s[4]").flags.is_shared);
}

TEST(Syntax, DeclarationsHoldTheirTemplateHeadsAndAttributes) {
  const Syntax syntax = parsed(
      "template <class T> __device__ __forceinline__ T f(const T &x = 1);"
      "typedef struct { int a : 2; } S; __device__ int g(3); struct B {} b; extern \"C\" int h();"
      "namespace n { enum E { e = 2 }; using U = const int *; }");
  EXPECT_THAT(texts(syntax, syntax.root().children),
              ElementsAre("template <class T> __device__ __forceinline__ T f(const T &x = 1);",
                          "typedef struct { int a : 2; } S;", "__device__ int g(3);", "struct B {} b;",
                          "extern \"C\" int h();", "namespace n { enum E { e = 2 }; using U = const int *; }"));
  EXPECT_THAT(texts(syntax, syntax.all(Kind::alias), &Node::type_range),
              ElementsAre("struct { int a : 2; }", "const int *"));
  EXPECT_THAT(texts(syntax, syntax.all(Kind::attribute)), ElementsAre("__device__", "__forceinline__", "__device__"));
  EXPECT_THAT(texts(syntax, syntax.all(Kind::variable)), ElementsAre("g(3)", "b"));
  EXPECT_EQ(at(syntax, "e = 2").value, "2");
}

TEST(Syntax, UsesLeadToTheDefinition) {
  const Syntax syntax = parsed(
      "__global__ void k(int); int main() { k<<<1, 2>>>(3); } __global__ void k(int a) { int b = a + threadIdx.x; }");
  const Node& launch = at(syntax, "k<<<1, 2>>>(3)");
  ASSERT_TRUE(launch.target);
  EXPECT_TRUE(launch.target->child(Role::body));
  EXPECT_THAT(texts(syntax, launch.target->redeclarations), ElementsAre("__global__ void k(int);"));
  EXPECT_THAT(texts(syntax, launch.all(Role::configuration)), ElementsAre("1", "2"));
  EXPECT_EQ(syntax.text(launch.template_range), "<<<1, 2>>>");
  EXPECT_EQ(at(syntax, "int a").uses.size(), 1);
  const Node& index = at(syntax, "threadIdx.x");
  EXPECT_EQ(index.usage, Usage::read);
  EXPECT_EQ(index.type.spelling, "unsigned");
  EXPECT_TRUE(index.flags.on_device && !index.flags.has_effects && launch.flags.on_host);
}

TEST(Syntax, TellsUsageEffectsAndValues) {
  const Syntax syntax = parsed(
      "__device__ int pure(int v) { v++; return v; } __device__ int impure(int &r) { return r++; }"
      "__global__ void k(int a, int b, int c, int d) { const int n = 2; int t[n];"
      " a = pure(min((b), 1)); c += impure(d); t[0] = -7 / 2u; }");
  EXPECT_EQ(at(syntax, "a").usage, Usage::assigned);
  EXPECT_EQ(at(syntax, "b").usage, Usage::read);
  EXPECT_EQ(at(syntax, "c").usage, Usage::updated);
  EXPECT_EQ(at(syntax, "d").usage, Usage::bound);
  EXPECT_FALSE(at(syntax, "pure(min((b), 1))").flags.has_effects);
  EXPECT_TRUE(at(syntax, "impure(d)").flags.has_effects);
  EXPECT_EQ(at(syntax, "-7 / 2u").value, "2147483644u");
  EXPECT_EQ(integer_value(at(syntax, "-7")), -7);
  EXPECT_TRUE(at(syntax, "n = 2").flags.is_constexpr);
}

TEST(Syntax, TemplatesLearnFromTheirInstantiations) {
  const Syntax syntax = parsed(
      "struct S { float x; }; template <class T, int N> __global__ void k(T s) { s.x = N; }"
      "int main() { k<S, 4><<<1, 1>>>(S{}); k<S, 5><<<1, 1>>>(S{}); }");
  EXPECT_EQ(at(syntax, "s.x").target, syntax.all(Kind::field)[0]);
  EXPECT_EQ(at(syntax, "s.x").type.kind, Type::Kind::floating);
  EXPECT_EQ(at(syntax, "T s").type.spelling, "T");
  EXPECT_THAT(at(syntax, "int N").arguments, ElementsAre("4", "5"));
  EXPECT_EQ(at(syntax, "N").value, "");
  EXPECT_EQ(syntax.all(Kind::function)[0]->uses.size(), 2);
  EXPECT_FALSE(syntax.all(Kind::function)[0]->flags.has_hidden_uses);
}

TEST(Syntax, MacrosShowTheirArgumentsAndHideTheirBodies) {
  const Syntax syntax = parsed(
      "#define TWICE(x) ((x) + (x) + h)\n#define SET(x) do { x = 1; } while (0)\n#define N 3\n"
      "int f(int a, int h) { SET(a); return TWICE(a * 2) - N; }",
      Language::c);
  EXPECT_EQ(at(syntax, "SET(a);").kind, Kind::other_statement);
  EXPECT_THAT(texts(syntax, syntax.all(Kind::macro)), ElementsAre("TWICE(a * 2)", "N"));
  EXPECT_THAT(texts(syntax, at(syntax, "TWICE(a * 2)").all(Role::argument)), ElementsAre("a * 2"));
  EXPECT_EQ(at(syntax, "N").value, "3");
  EXPECT_TRUE(at(syntax, "int h").flags.has_hidden_uses);
  EXPECT_FALSE(at(syntax, "int a").flags.has_hidden_uses);
}

TEST(Syntax, KnowsLambdasAndConstructors) {
  const Syntax syntax = parsed(
      "struct S { int x; S(int a, int b) : x(a + b) {} };"
      "int f(int c) { S s(1, 2); auto g = [&c](int v) { return v + c; }; return g(S(3, 4).x); }",
      Language::cxx);
  EXPECT_THAT(texts(syntax, syntax.all(Kind::function)[0]->uses), ElementsAre("(1, 2)", "S(3, 4)"));
  EXPECT_THAT(texts(syntax, syntax.all(Kind::field)[0]->uses), ElementsAre("x(a + b)", "S(3, 4).x"));
  EXPECT_EQ(at(syntax, "g(S(3, 4).x)").target, syntax.all(Kind::lambda)[0]);
  EXPECT_EQ(syntax.text(syntax.all(Kind::lambda)[0]->list_range), "(int v)");
}

TEST(Syntax, KeepsWhatErrorsLeave) {
  const auto syntax = parse(Source("int f() { return missing; } int g();"), testing::dialect_for(Language::cxx));
  ASSERT_TRUE(syntax);
  EXPECT_TRUE(syntax->has_errors());
  EXPECT_EQ(syntax->all(Kind::function).size(), 2);
}

TEST(Syntax, KeepsTheTopOfAVeryLongSum) {
  std::string sum = "int f(int a) { return a";
  for (int term = 0; term < 20000; ++term) sum += " + a";
  EXPECT_NEAR(parsed(sum + "; }", Language::c).all(Kind::binary).size(), 200, 10);
}

TEST(Syntax, ACrashCostsOnlyThatParse) {
  EXPECT_FALSE(parse(Source("int a;\n#pragma clang __debug crash\n"), testing::dialect_for(Language::c)));
  EXPECT_EQ(parsed("int a;", Language::c).all(Kind::variable).size(), 1);
}

TEST(Literal, HasThePromotedType) {
  EXPECT_EQ(integer_literal({.kind = Type::Kind::signed_integer, .size = 1}, 255), "-1");
  EXPECT_EQ(integer_literal({.kind = Type::Kind::unsigned_integer, .size = 2}, -1), "65535");
  EXPECT_EQ(integer_literal({.kind = Type::Kind::signed_integer, .size = 4}, INT32_MIN), "(-2147483647 - 1)");
  EXPECT_EQ(integer_literal({.kind = Type::Kind::unsigned_integer, .size = 8, .spelling = "unsigned long"}, 7), "7ul");
  EXPECT_EQ(integer_literal({.kind = Type::Kind::floating, .size = 4}, 2), "2.0f");
}

TEST(Format, IsCompact) {
  EXPECT_EQ(format("__global__   void k(int*p){\n\nif(p)\n*p=1;p++;}\nint main(){k<<<1,1>>>(0);}\n"),
            "__global__ void k(int *p) {\n  if (p) *p = 1;\n  p++;\n}\nint main() { k<<<1, 1>>>(0); }\n");
}

TEST(Format, JoinsNoAngleBrackets) {
  EXPECT_EQ(format("struct   A\n: B<C<int> >, D<E<int>>\n{\n} ;\n"), "struct A : B<C<int> >, D<E<int>> {};\n");
}

TEST(Syntax, HidesWhatLiesTooDeepButNotItsUsesOrEffects) {
  std::string sum = "deep++";
  for (int term = 0; term < 2000; ++term) sum += " + x";
  const Syntax syntax = parsed("int deep; int f(int x) { return " + sum + "; }", Language::cxx);
  EXPECT_LT(syntax.nodes().size(), 500);
  EXPECT_TRUE(syntax.all(Kind::variable).front()->flags.has_hidden_uses);
  EXPECT_TRUE(syntax.all(Kind::function).front()->flags.has_effects);
}

}  // namespace
}  // namespace cushrink

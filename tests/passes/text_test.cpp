#include "passes/results_of.h"

namespace cushrink::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Not;

TEST(RemoveComments, TakesTheLineOfACommentThatStandsAlone) {
  EXPECT_THAT(results_of("remove-comments", "  // one\nint /* two */ a;\n"),
              ElementsAre("int /* two */ a;\n", "  // one\nint  a;\n"));
}

TEST(RemoveDirectives, LeavesMacrosAndConditions) {
  EXPECT_THAT(results_of("remove-directives", "#include <a>\n#define B \\\n 1\n# 3 \"c.h\"\n"),
              ElementsAre("#define B \\\n 1\n# 3 \"c.h\"\n", "#include <a>\n#define B \\\n 1\n"));
}

TEST(RemoveItems, GoesFromTheOutsideInAndFromTheEnd) {
  EXPECT_THAT(
      results_of("remove-items", "typedef struct { int a; } T; void f() { if (x) g(); else { h(); } }"),
      Are({"typedef struct { int a; } T;", "void f() { if (x) g(); else { h(); } }",
           "typedef struct { int a; } T; void f() { }", "typedef struct { } T; void f() { if (x) g(); else { h(); } }",
           "typedef struct { int a; } T; void f() { if (x) g(); else { } }"}));
}

TEST(RemoveItems, TellsAFunctionFromAnInitialiser) {
  const Texts results =
      results_of("remove-items", "S::S() : a{1} { } template <class T = int> struct U *f() { } int b{2};");
  EXPECT_THAT(results, Include("template <class T = int> struct U *f() { } int b{2};"));
  EXPECT_THAT(results, Include("S::S() : a{1} { } int b{2};"));
}

TEST(UnwrapBraces, KeepsTheBody) {
  EXPECT_THAT(results_of("unwrap-braces", "namespace n { int a; }"), Are({"int a;"}));
}

TEST(RemoveBrackets, KnowsATemplateFromAComparison) {
  EXPECT_THAT(
      results_of("remove-brackets", "A<B<c>> d = e < f; g > h;"),
      Are({"A d = e < f; g > h;", "A<> d = e < f; g > h;", "A<B> d = e < f; g > h;", "A<B<>> d = e < f; g > h;"}));
}

TEST(RemoveBrackets, TriesEachPartOfAPair) {
  EXPECT_THAT(results_of("remove-brackets", "f(a) { } ) ["),
              Are({"f { } ) [", "f() { } ) [", "f a { } ) [", "f(a); ) ["}));
}

TEST(RemoveBrackets, TakesAConstructorsInitialisersWithItsBody) {
  const Texts results = results_of("remove-brackets", "struct S { S() : a(0) {} };");
  EXPECT_THAT(results, Include("struct S { S(); };"));
  EXPECT_THAT(results, Not(Include("struct S { S() : a(0); };")));
}

TEST(RemoveListItems, TakesOneCommaWithEachItem) {
  EXPECT_THAT(results_of("remove-list-items", "f(a, b[1], c)"), Are({"f(a, c)", "f(b[1], c)", "f(a, b[1])"}));
}

TEST(RemoveLines, SkipsLoneBracesOnlyInCode) {
  EXPECT_THAT(results_of("remove-lines", "a {\n}\nb"), ElementsAre("a {\n}\n", "}\nb"));
  EXPECT_THAT(results_of("remove-lines", "a {\n};\n"), ElementsAre("};\n"));
  EXPECT_THAT(results_of("remove-lines", "a\n}\n", Language::text), ElementsAre("a\n", "}\n"));
}

TEST(RemoveTokens, KeepsBracketsBalanced) {
  EXPECT_THAT(results_of("remove-tokens", "f(a);"), Are({"(a);", "f();", "f;"}));
}

TEST(RemoveTokens, TakesOnlyASemicolonThatEndsNothing) {
  EXPECT_THAT(results_of("remove-tokens", "void f() {};"), Include("void f() {}"));
  EXPECT_THAT(results_of("remove-tokens", "struct S {};"), Not(Include("struct S {}")));
}

TEST(RemoveAttributes, TakesEachKindWhole) {
  EXPECT_THAT(results_of("remove-attributes", "[[nodiscard]] int f() noexcept(noexcept(g())) __attribute__((pure));"),
              Are({"int f() noexcept(noexcept(g())) __attribute__((pure));",
                   "[[nodiscard]] int f() __attribute__((pure));", "[[nodiscard]] int f() noexcept(noexcept(g()));"}));
}

TEST(JoinNamespaces, JoinsOnlyNeighboursOfOneName) {
  EXPECT_THAT(
      results_of("join-namespaces", "namespace a { int x; } namespace a { int y; } namespace b {} namespace a {}"),
      Are({"namespace a { int x; int y; } namespace b {} namespace a {}"}));
}

TEST(RemoveUnmentioned, FollowsNamesFromTheKernel) {
  const std::string used = "struct S { int a; }; __global__ void k(S s) { s.a = one; }";
  EXPECT_THAT(results_of("remove-unmentioned", "enum { one }; namespace n { int f(); int g() { return f(); } }" + used),
              Are({"enum { one }; namespace n { int f(); }" + used,
                   "enum { one }; namespace n { int g() { return f(); } }" + used}));
}

TEST(RemoveUnmentioned, TakesNamespacesThatHaveBecomeEmpty) {
  EXPECT_THAT(
      results_of("remove-unmentioned", "namespace a __attribute__((x)) { inline namespace b {} } int main() {}"),
      Are({"int main() {}"}));
}

TEST(RemoveUnmentioned, LooksInsideAClassThatIsUsed) {
  EXPECT_THAT(results_of("remove-unmentioned",
                         "template <class T> struct S : B<T> { S(); void f() noexcept(1); }; int main() { S<int> s; }"),
              Are({"template <class T> struct S : B<T> { S(); }; int main() { S<int> s; }"}));
}

TEST(RemoveUnmentioned, KnowsWhereADeclarationOfTheStandardLibraryEnds) {
  const std::string use = " int main() { return S().in_union; }";
  const auto in_class = [&](const std::string& members) {
    return "struct S { S() noexcept : in_union{0} {} union { int in_union; }; " + members + "};" + use;
  };
  EXPECT_THAT(results_of("remove-unmentioned",
                         in_class("template <class T> requires requires (T t) { t.x; } void f(T) requires (true) {} ")),
              Are({in_class("")}));
}

std::string in_large_file(const std::string& text) {
  std::string padding = "int padding[] = {";
  for (int i = 0; i < 2500; i++) padding += "0,";
  return padding + "}; " + text;
}

TEST(DropBodies, LeavesWhatTheCompilerNeeds) {
  const auto with = [](const std::string& constructor, const std::string& method) {
    return in_large_file("namespace n { struct S { int a; S()" + constructor +
                         " int f(); constexpr int g() { return 1; } }; " + method + "} auto h() { return 2; }");
  };
  const std::string method = "int S::f() { return a; } ";
  EXPECT_THAT(results_of("drop-bodies", with(": a{1} {}", method)), Are({with(";", method), with(": a{1} {}", "")}));
  EXPECT_THAT(results_of("drop-bodies", "int f() { return 1; }"), Are({}));
}

TEST(DropBodies, TakesAFunctionBeforeANeedlessSemicolonButNoLambda) {
  const auto with = [](const std::string& constructor) {
    return in_large_file("struct S { int a; S()" + constructor + " }; Call call = [](int) { return 1; };");
  };
  EXPECT_THAT(results_of("drop-bodies", with(": a(0) {};")), Are({with(";")}));
}

TEST(RemoveUnmentioned, TakesALargeFilesUnusedLibraryAtOnce) {
  const std::string used = "struct P { int x; }; inline P operator-(P p) { return p; } ";
  const std::string own = "P first() { return -P{1}; } int last() { return 0; }";
  EXPECT_THAT(results_of("remove-unmentioned", in_large_file(used + "inline int unused() { return 0; } " + own)),
              Include(used + own));
}

TEST(GuessAliases, TriesTheParametersOfTheNearestTemplate) {
  const auto with = [](const std::string& type) {
    return "template <class T, int N> struct S { struct In { using P = " + type + "; typedef T *Q; }; };";
  };
  EXPECT_THAT(results_of("guess-aliases", with("typename Traits<T>::pointer")),
              Are({with("int"), with("T"), with("T *")}));
  EXPECT_THAT(results_of("guess-aliases", "typedef A::B C; typedef struct { A::B b; } D;"),
              Are({"typedef int C; typedef struct { A::B b; } D;"}));
}

TEST(TextPasses, ReadAnyBytes) {
  for (const Pass* pass : all_passes()) {
    if (pass->traits().needs != Pass::Needs::tokens) continue;
    for (const char* text : {"", "{", "}}} ((( <", "#", "struct {", "{ : ( * ) } = \"", "enum { , } \xff ; else"}) {
      EXPECT_THAT(results_of(pass->name(), text), Not(::testing::Contains(text))) << pass->name();
    }
  }
}

}  // namespace
}  // namespace cushrink::testing

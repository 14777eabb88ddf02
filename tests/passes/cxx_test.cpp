#include "helpers/dialects.h"
#include "passes/results_of.h"
#include "source/syntax.h"

namespace cushrink::testing {
namespace {

// Clang must accept each result too.
Texts results(std::string_view pass, const std::string& text, Language language = Language::cxx) {
  Texts all = results_of(pass, text, language);
  for (const std::string& result : all) {
    const std::optional<Syntax> syntax = parse(Source(result), dialect_for(language));
    EXPECT_TRUE(syntax && !syntax->has_errors()) << "Clang refuses\n" << result;
  }
  return all;
}

TEST(InstantiateTemplates, DropsAllParametersOfAKernelAndThenEach) {
  EXPECT_THAT(
      results("instantiate-templates",
              "template <class T, int N> __global__ void k(T *p) { *p = N; } int main() { k<float, 8><<<1, 1>>>(0); }",
              Language::cuda),
      Are({"__global__ void k(float *p) { *p = 8; } int main() { k<<<1, 1>>>(0); }",
           "template <int N> __global__ void k(float *p) { *p = N; } int main() { k<8><<<1, 1>>>(0); }",
           "template <class T> __global__ void k(T *p) { *p = 8; } int main() { k<float><<<1, 1>>>(0); }"}));
}

TEST(InstantiateTemplates, FollowsMembersThatAreDefinedOutside) {
  EXPECT_THAT(results("instantiate-templates",
                      "template <class T> struct S { T f(S<T>); }; template <class U> U S<U>::f(S<U>) { return U(); }"
                      "template struct S<long long>;"),
              Are({"struct S { long long f(S); }; long long S::f(S) { return (long long)0; }"}));
}

TEST(InstantiateTemplates, KeepsTheMeaningOfConstAndSplitsClosingBrackets) {
  EXPECT_THAT(
      results("instantiate-templates",
              "template <class T> struct A { const T a; }; template <class T> struct B { T b; }; B<A<int *>> x{};"),
      Are({"struct A { int *const a; }; template <class T> struct B { T b; }; B<A> x{};",
           "template <class T> struct A { const T a; }; struct B { A<int *> b; }; B x{};"}));
}

TEST(InstantiateTemplates, CollapsesReferencesAndReachesIntoTraits) {
  EXPECT_THAT(
      results("instantiate-templates", "template <class T> bool f(T &&a) { return __is_enum(T); } int n, x = f(n);"),
      Are({"bool f(int &a) { return __is_enum(int &); } int n, x = f(n);"}));
}

TEST(InstantiateTemplates, MovesATemplateBehindTheTypeThatItNowNames) {
  EXPECT_THAT(results("instantiate-templates",
                      "template <class F> int run(F f) { return f.n; } struct Op { int n; }; int x = run(Op());"),
              Are({"struct Op { int n; }; int run(Op f) { return f.n; } int x = run(Op());"}));
}

TEST(InstantiateTemplates, TriesEachNumberButNoTypeOrLambda) {
  EXPECT_THAT(results("instantiate-templates", "template <int N> int f() { return 1 - N; } int x = f<-1>() + f<2>();"),
              Are({"int f() { return 1 - -1; } int x = f() + f();", "int f() { return 1 - 2; } int x = f() + f();"}));
  EXPECT_THAT(
      results("instantiate-templates",
              "template <class T> void f(T) {} template <class T> void g(T) {} void h() { f(1); f(&h); g([] {}); }"),
      Are({}));
}

TEST(CopyTemplates, OverloadsAFunctionWhoseArgumentsAreDeduced) {
  EXPECT_THAT(results("copy-templates", "template <class T> T f(T a) { return a; } int x = f(1) + f(2.f);"),
              Are({"int f(int a) { return a; } float f(float a) { return a; } int x = f(1) + f(2.f);"}));
}

TEST(CopyTemplates, NamesACopyForEachListOfArguments) {
  EXPECT_THAT(
      results("copy-templates", "template <class T> struct V { V() {} V<T> *next; T a; }; V<int> x, y; V<char> z;"),
      Are({"struct V { V() {} V *next; int a; }; struct V_2 { V_2() {} V_2 *next; char a; }; V x, y; V_2 z;"}));
}

TEST(DemoteTemplateParameters, LeavesANumberThatMustBeConstant) {
  const std::string sized = "template <int N> int g() { int a[N]; return a[0]; }";
  EXPECT_THAT(results("demote-template-parameters",
                      sized + "template <int N> int f(int a) { return a << N; } int x = f<1>(f<2>(g<3>()));"),
              Are({sized + "int f(int N, int a) { return a << N; } int x = f(1, f(2, g<3>()));"}));
}

TEST(ExpandPacks, WritesOutParametersArgumentsFoldsAndLengths) {
  EXPECT_THAT(results("expand-packs",
                      "int g(int, int); template <class... T> int f(T... a) { return g(T(a)...) * (1 + ... + a) * "
                      "sizeof...(a); } int x = f(1, 'a');"),
              Are({"int g(int, int); template <class T, class T_2> int f(T a, T_2 a_2) { return g(T(a), T_2(a_2)) * (1 "
                   "+ a + a_2) * 2; }"
                   "int x = f(1, 'a');"}));
  EXPECT_THAT(
      results("expand-packs", "template <int...> struct B {}; template <int... N> struct D : B<N...> {}; D<1> x;"),
      Include("template <int...> struct B {}; template <int N> struct D : B<N> {}; D<1> x;"));
}

TEST(PointersToReferences, NeedsAnAddressAtEachCall) {
  EXPECT_THAT(results("pointers-to-references",
                      "struct S { int a; }; void f(S *s, int *p, int *q) { s->a = *p + *q; } void g(S s, int *q) { "
                      "f(&s, &q[1], q); }"),
              Are({"struct S { int a; }; void f(S &s, int *p, int *q) { s.a = *p + *q; } void g(S s, int *q) { f(s, "
                   "&q[1], q); }",
                   "struct S { int a; }; void f(S *s, int &p, int *q) { s->a = p + *q; } void g(S s, int *q) { f(&s, "
                   "q[1], q); }"}));
}

TEST(PromoteSpecialisations, ReplacesTheTemplate) {
  EXPECT_THAT(results("promote-specialisations",
                      "template <class T> struct A; template <> struct A<int> { int a; }; A<int> x;"),
              Are({"struct A { int a; }; A x;"}));
  EXPECT_THAT(results("promote-specialisations",
                      "template <class T> struct A {}; template <class T> struct A<T *> { T a; }; A<char *> x;"),
              Are({"struct A { char a; }; A x;"}));
}

TEST(InlineAliasTemplates, SubstitutesEachUsesArguments) {
  EXPECT_THAT(results("inline-alias-templates",
                      "template <class, int> struct A {}; template <class T, int N = 2> using B = A<T *, N>; B<int> x; "
                      "B<char, 3> y;"),
              Are({"template <class, int> struct A {}; A<int *, 2> x; A<char *, 3> y;"}));
}

TEST(ResolveTypes, WritesOutTraitsAndDecltype) {
  const std::string trait = "template <class T> struct W { using type = T; };";
  EXPECT_THAT(results("resolve-types", trait + "W<long>::type a; decltype(1u) b;"),
              Are({trait + "long a; decltype(1u) b;", trait + "W<long>::type a; unsigned b;"}));
}

TEST(RemoveNamespaces, UnwrapsEachBlockAndDropsWhatNamesIt) {
  EXPECT_THAT(
      results(
          "remove-namespaces",
          "namespace n { struct S {}; } namespace n { int f(n::S); } using namespace n; using n::f; int x = n::f({});"),
      Are({"struct S {}; int f(S); int x = f({});"}));
  EXPECT_THAT(results("remove-namespaces", "namespace a::b { int x; } extern \"C\" int y = a::b::x;"),
              Are({"int x; extern \"C\" int y = x;", "namespace a::b { int x; } int y = a::b::x;"}));
}

TEST(RemoveNamespaces, KeepsAUsingDeclarationThatIsStillNeeded) {
  EXPECT_THAT(results("remove-namespaces", "namespace a { namespace b { int x; } } using a::b::x; int y = x;"),
              Are({"namespace b { int x; } using b::x; int y = x;", "namespace a { int x; } using a::x; int y = x;"}));
}

TEST(RemoveNamespaces, LeavesOneWhoseNamesWouldClash) {
  EXPECT_THAT(results("remove-namespaces", "namespace n { int x; } int x;"), Are({}));
}

TEST(RemoveEnumerations, LeavesIntegers) {
  EXPECT_THAT(results("remove-enumerations", "enum class E : char { a, b = 5 }; bool f(E e) { return e == E::b; }"),
              Are({"bool f(char e) { return e == 5; }"}));
}

TEST(RemoveAccess, OpensAClassInOneStep) {
  EXPECT_THAT(results("remove-access", "struct B {}; class D : public B { friend B; public: int a; private: int b; };"),
              Are({"struct B {}; struct D : B { int a; int b; };"}));
}

TEST(DropThis, KeepsItWhereAParameterHidesTheField) {
  EXPECT_THAT(results("drop-this", "struct S { int a, b; void f(int a) { this->a = this->b; } };"),
              Are({"struct S { int a, b; void f(int a) { this->a = b; } };"}));
  EXPECT_THAT(results("drop-this", "struct S { using T = int; }; typename S::T x;"),
              Are({"struct S { using T = int; }; S::T x;"}));
}

TEST(JoinDefinitions, TakesTheDefinitionsParameters) {
  EXPECT_THAT(results("join-definitions", "struct S { int f(int) const; }; int S::f(int a) const { return a; }"),
              Are({"struct S { int f(int a) const { return a; } };"}));
}

TEST(RemoveFields, TakesItsWritesAndItsPlaceInLists) {
  EXPECT_THAT(results("remove-fields", "struct S { int a, b; }; int f(S *p) { S s = {1, 2}; p[0].a = 3; return s.b; }"),
              Are({"struct S { int b; }; int f(S *p) { S s = {2}; return s.b; }",
                   "struct S { int a; }; int f(S *p) { S s = {1}; p[0].a = 3; return 2; }"}));
}

TEST(RemoveFields, TakesItsInitialiser) {
  EXPECT_THAT(results("remove-fields", "struct S { S() : a(4) {} int f() { return a; } int a; };"),
              Are({"struct S { S() {} int f() { return 4; } };"}));
}

TEST(UnifyFields, JoinsOnlyFieldsOfOneType) {
  EXPECT_THAT(results("unify-fields", "struct S { int a; float b; int c; }; int f(S s) { return s.a + s.b + s.c; }"),
              Are({"struct S { int a; float b; }; int f(S s) { return s.a + s.b + s.a; }"}));
}

TEST(RemoveMemberInitialisers, LeavesThoseThatAreRequired) {
  EXPECT_THAT(results("remove-member-initialisers", "struct S { S() : a(1), b(2) {} const int a; int b, c = 3; };"),
              Are({"struct S { S() : a(1) {} const int a; int b, c = 3; };",
                   "struct S { S() : a(1), b(2) {} const int a; int b, c; };"}));
}

TEST(SelectFields, TakesTheListedValue) {
  EXPECT_THAT(results("select-fields", "struct S { int a, b; }; int f(int n) { return 2 * S{0, n + 1}.b; }"),
              Are({"struct S { int a, b; }; int f(int n) { return 2 * (n + 1); }"}));
}

TEST(UnwrapStructs, FollowsPointersListsAndTheLaunch) {
  EXPECT_THAT(results("unwrap-structs",
                      "struct S { int a; }; __global__ void k(S *p, S s) { S t = {s.a}; p->a = t.a; p[1] = S{2}; }"
                      "int main() { S *p; S c{}; c.a = 1; k<<<1, 1>>>(p, c); }",
                      Language::cuda),
              Are({"__global__ void k(int *p, int s) { int t = s; p[0] = t; p[1] = 2; }"
                   "int main() { int *p; int c{}; c = 1; k<<<1, 1>>>(p, c); }"}));
}

TEST(SplitStructs, DeclaresOnlyTheFieldsThatAreUsed) {
  const std::string record = "struct S { int a; float *b; char c[2]; };";
  EXPECT_THAT(results("split-structs", record + "int f(S *p, int a) { S s; s.a = a; s.c[0] = 1; return s.a; }"),
              Are({record + "int f(S *p, int a) { int s_a; char c[2]; s_a = a; c[0] = 1; return s_a; }"}));
  EXPECT_THAT(results("split-structs", record + "void f(S *p) { S &s = *p; s.b = 0; }"),
              Are({record + "void f(S *p) { float *&b = (*p).b; b = 0; }"}));
}

TEST(SplitStructs, TakesApartAssignmentsAndRebuildsWholeReads) {
  const std::string record = "struct S { int a, b; };";
  EXPECT_THAT(results("split-structs", record + "S f(S *p) { S s{1}; if (p) s = p[2]; return s; }"),
              Are({record + "S f(S *p) { int a = 1; int b = 0; if (p) { a = p[2].a; b = p[2].b; } return S{a, b}; }"}));
}

TEST(SplitStructs, SplitsAKernelsArgument) {
  const std::string record = "struct S { int *p; int n, unused; };";
  EXPECT_THAT(
      results("split-structs", record + "__global__ void k(S s) { *s.p = s.n; } int main() { S c{}; k<<<1, 1>>>(c); }",
              Language::cuda),
      Include(record + "__global__ void k(int *p, int n) { *p = n; } int main() { S c{}; k<<<1, 1>>>(c.p, c.n); }"));
}

TEST(InlineConstructors, LeavesAListWhereItOnlySetsFields) {
  EXPECT_THAT(
      results(
          "inline-constructors",
          "struct S { S(int n) : a(n), b(2 * n) {} int a; float b; }; struct T { S s; T(int n, int) : s(n) {} T(); };"
          "int f(int n) { S s(n + 1); return S(3).a; }"),
      Are({"struct S { int a; float b; }; struct T { S s; T(int n, int) : s{n, (float)(2 * n)} {} T(); };"
           "int f(int n) { S s{n + 1, (float)(2 * (n + 1))}; return S{3, (float)(2 * 3)}.a; }"}));
}

TEST(InlineConstructors, LeavesAnUnsetFieldUnset) {
  EXPECT_THAT(
      results("inline-constructors",
              "struct S { S(int n) : a(n) { if (n) b = 1; } int a, b; }; int f(int k) { const S s(k); return s.b; }"),
      Are({"struct S { int a, b; }; int f(int k) { S s; s.a = k; if (k) s.b = 1; return s.b; }"}));
}

TEST(RemoveBases, LeavesOneWhoseMembersAreUsed) {
  const std::string bases = "struct A { A(int); }; struct B { int b; };";
  EXPECT_THAT(results("remove-bases", bases + "struct D : A, B { D() : A(1) { b = 0; } };"),
              Are({bases + "struct D : B { D() { b = 0; } };"}));
}

TEST(CollapseBases, InlinesTheConstructorAndDropsWhatIsOverridden) {
  EXPECT_THAT(results("collapse-bases",
                      "struct B { B(int n) : b(n) { b++; } int b; int f(); }; struct D : B { D() : B(1) {} int f(); }; "
                      "int g(B &);"),
              Are({"struct D { int b; D() : b(1) { b++; } int f(); }; int g(D &);"}));
}

TEST(CollapseBases, CopiesATemplateThatOthersDeriveFrom) {
  const std::string base = "template <class T> struct B { int f() { return static_cast<T *>(this)->n; } };";
  EXPECT_THAT(
      results("collapse-bases", base + "struct D : B<D> { int n; }; struct E : B<E> { int n; };"),
      Include(base + "struct D { int f() { return static_cast<D *>(this)->n; } int n; }; struct E : B<E> { int n; };"));
}

TEST(HoistMembers, DropsTheQualifiers) {
  EXPECT_THAT(results("hoist-members", "struct S { struct I { int a; }; static const int n = 2; }; S::I x[S::n];"),
              Are({"struct I { int a; }; struct S { static const int n = 2; }; I x[S::n];",
                   "static const int n = 2; struct S { struct I { int a; }; }; S::I x[n];"}));
}

TEST(MethodsToFunctions, PassesTheObjectOnlyIfItIsNeeded) {
  EXPECT_THAT(
      results(
          "methods-to-functions",
          "struct S { int a; int get(int n) const { return a + n; } }; int f(S *p) { return p->get(p[1].get(2)); }"),
      Are({"struct S { int a; }; int get(const S &self, int n) { return self.a + n; }"
           "int f(S *p) { return get(*p, get(p[1], 2)); }"}));
  EXPECT_THAT(
      results("methods-to-functions",
              "struct Min { int operator()(int a) const { return a; } }; int f(Min op) { return op(Min()(1)); }"),
      Are({"int call_Min(int a) { return a; } struct Min {}; int f(Min op) { return call_Min(call_Min(1)); }"}));
}

TEST(MethodsToFunctions, NamesAnOperator) {
  EXPECT_THAT(
      results("methods-to-functions", "struct S {}; S operator+(S a, S) { return a; } S f(S s) { return s + s + s; }"),
      Are({"struct S {}; S plus(S a, S) { return a; } S f(S s) { return plus(plus(s, s), s); }"}));
}

}  // namespace
}  // namespace cushrink::testing

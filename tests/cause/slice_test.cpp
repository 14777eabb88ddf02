#include "source/slice.h"

#include <gtest/gtest.h>

#include "helpers/paths.h"
#include "oracle/toolchain/settings.h"
#include "source/clang_builds.h"
#include "source/kept_regions.h"
#include "source/symbol_name.h"

namespace cushrink {
namespace {

const Dialect& cuda() {
  static const Dialect dialect = dialect_of(resolve({.device = DeviceChoice::emulator}));
  return dialect;
}

Slice slice_of(const std::string& text, const std::string& kernel = "_Z1kPi") {
  return slice_kernel(Source(text, "a.cu"), cuda(), kernel).value();
}

TEST(Slice, LeavesOutAKernelThatDeclaresTheSameSharedArray) {
  const std::string kernel = "__global__ void k(int *p) { extern __shared__ int s[]; *p = *s; }\n";
  EXPECT_EQ(slice_of("__global__ void other() { extern __shared__ int s[]; *s = 1; }\n" + kernel).source.text(),
            kernel);
}

TEST(Slice, KeepsOnlyWhatTheKernelReaches) {
  const Slice slice = slice_of(R"(#include <cstdio>
#define CHECK(x) (x)
#define TWICE(x) (2 * (x))
constexpr int used = 3, also = 4;
constexpr int unused = 5;
struct Pair {
  int a, b;
  __device__ int sum() const { return a + b; }
  void print() const { printf("%d", a); }
};
// Never called.
__device__ int unused() { return unused; }
__global__ void other() {}
__global__ void k(int *p) { *p = TWICE((Pair{used, 1}.sum())); }
int main() { CHECK(0); }
)");
  EXPECT_EQ(slice.source.text(), R"(#include <cstdio>
#define TWICE(x) (2 * (x))
constexpr int used = 3, also = 4;
struct Pair {
  int a, b;
  __device__ int sum() const { return a + b; }
};
__global__ void k(int *p) { *p = TWICE((Pair{used, 1}.sum())); }
)");
  EXPECT_EQ(slice.source.origin_at(slice.source.text().find("__global__")), (Origin{"a.cu", 14}));
}

TEST(Slice, FindsAnInstantiationAndItsOperators) {
  const Source source = Source::load(testing::project_file("corpus/warp-minmax/minmax.cu"), "minmax.cu");
  const Slice slice = slice_kernel(source, cuda(), "_Z11block_rangeIfLi256EEvPKT_PS0_S3_i").value();
  EXPECT_EQ(slice.name, "block_range<float, 256>");
  ASSERT_EQ(slice.parameters.size(), 4);
  EXPECT_EQ(slice.parameters[0].name, "in");
  EXPECT_EQ(slice.types[slice.parameters[0].type].spelling, "float *");
  for (const char* kept : {"struct Min", "struct Max", "void last_warp"}) {
    EXPECT_NE(slice.source.text().find(kept), std::string::npos) << kept;
  }
  for (const char* gone : {"histogram(", "make_trace", "CHECK", "bins"}) {
    EXPECT_EQ(slice.source.text().find(gone), std::string::npos) << gone;
  }
}

TEST(Slice, KeepsNamespacesAndBothBranchesOfAConditional) {
  EXPECT_EQ(slice_of(R"(namespace a {
__device__ int slow() { return 1; }
int host();
}
namespace b { int other(); }
using namespace a;
__global__ void k(int *p) {
#ifdef __CUDACC_DEBUG__
  *p = slow();
#else
  *p = 2;
#endif
}
)")
                .source.text()
                .find("__device__ int slow() { return 1; }\n}\nusing namespace a;\n__global__"),
            14);
}

TEST(Slice, KeepsTheImportOfAFunctionThatOnlyATypeNames) {
  const std::string kept = R"(#include <utility>
namespace a {
using std::declval;
template <class T> __device__ int size() {
  if constexpr (sizeof(T) > 8) return sizeof(declval<T>());
  return 1;
}
}
__global__ void k(int *p) { *p = a::size<int>(); }
)";
  EXPECT_EQ(slice_of(kept + "using std::swap;\n").source.text(), kept);
}

TEST(Slice, KeepsTheSpecialisationThatAnAliasGoesThrough) {
  const std::string trait = "template <class T> struct Wide;\n";
  const std::string kept = R"(template <class T> struct Wide<T *> { using type = long; };
template <class T> using wide_t = typename Wide<T>::type;
template <class T> __device__ wide_t<T> widen(T p) { return *p; }
__global__ void k(int *p) { *p = widen(p); }
)";
  EXPECT_EQ(slice_of(trait + "template <class T> struct Wide<T &> { using type = char; };\n" + kept).source.text(),
            trait + kept);
}

TEST(Slice, KeepsAMemberThatATraitAsksFor) {
  const std::string text = slice_of(R"(struct Cursor {
  __device__ int operator*() const { return 1; }
  __device__ int spare() const { return 2; }
};
template <class T, class = int> struct Reads { static constexpr int value = 0; };
template <class T> struct Reads<T, decltype(*T())> { static constexpr int value = 1; };
__global__ void k(int *p) { *p = Reads<Cursor>::value; }
)")
                               .source.text();
  EXPECT_NE(text.find("operator*"), std::string::npos) << text;
  EXPECT_EQ(text.find("spare"), std::string::npos) << text;
}

TEST(Slice, KeepsTheSpecialisationThatAConditionAsksFor) {
  const std::string kept = R"(#include <type_traits>
template <class T> struct Box {};
template <class T> struct IsBox : std::false_type {};
template <class T> struct IsBox<Box<T>> : std::true_type {};
template <class T, std::enable_if_t<IsBox<T>::value, int> = 0> __device__ int open(T) { return 1; }
__global__ void k(int *p) { *p = open(Box<int>()); }
)";
  const std::string hosts = R"(template <class T> struct Bag {};
template <class T> struct IsBox<Bag<T>> : std::true_type {};
bool b = IsBox<Bag<int>>::value;
)";
  EXPECT_EQ(slice_of(kept + hosts).source.text(), kept);
}

TEST(Slice, KeepsTheConstantThatChoosesASpecialisation) {
  const Slice slice = slice_of(R"(template <bool> struct If {};
template <> struct If<true> { using type = void; };
template <class T> struct Traits {
  static constexpr bool is_wide = sizeof(T) == 4;
  static constexpr bool is_asked = sizeof(T) == 0;
};
template <class T, class = void> struct Word { char bits; };
template <class T> struct Word<T, typename If<T::is_wide>::type> { long bits; };
__global__ void k(int *p) { *p = sizeof(Word<Traits<int>>); }
)");
  EXPECT_NE(slice.source.text().find("bool is_wide"), std::string::npos);
  EXPECT_EQ(slice.source.text().find("is_asked"), std::string::npos);
}

TEST(Slice, KeepsWhatATraitsOwnTemplatesAnswer) {
  const std::string text = R"(template <class T> struct IsSpace {
  template <class U, class = void> struct Ask { static constexpr bool value = false; };
  template <class U> struct Ask<U, typename U::space> { static constexpr bool value = true; };
  static constexpr bool value = Ask<T>::value;
};
template <bool> struct If {};
template <> struct If<true> { using type = void; };
template <class T, class = void> struct Word { char bits; };
template <class T> struct Word<T, typename If<IsSpace<T>::value>::type> { long bits; };
struct Shared { using space = void; };
__global__ void k(int *p) { *p = sizeof(Word<Shared>); }
)";
  EXPECT_EQ(slice_of(text).source.text(), text);
}

TEST(Slice, KeepsBothParameterListsOfANestedTemplate) {
  const std::string text = R"(template <int N> struct Layout { template <class T> struct Map; };
template <int N>
template <class T>
struct Layout<N>::Map { T cells[N]; };
__global__ void k(int *p) { *p = sizeof(Layout<2>::Map<int>); }
)";
  EXPECT_EQ(slice_of(text).source.text(), text);
}

TEST(Slice, DescribesRecordsAndDeviceVariables) {
  const Slice slice = slice_of(R"(struct Base { char tag; };
struct Item : Base { double weight[2]; Item *next; };
int host_only;
namespace { __managed__ int total = 7, spare; }
__global__ void k(Item item) { total += item.tag; }
)",
                               "_Z1k4Item");
  const TypeLayout& item = slice.types[slice.parameters.at(0).type];
  EXPECT_EQ(item.size, 32);
  ASSERT_EQ(item.members.size(), 3);
  EXPECT_EQ(item.members[1].name, "weight");
  EXPECT_EQ(item.members[1].offset, 8);
  EXPECT_EQ(slice.types[item.members[1].type].kind, TypeLayout::Kind::array);
  EXPECT_EQ(slice.types[item.members[2].type].element, slice.parameters[0].type);
  ASSERT_EQ(slice.variables.size(), 2);
  EXPECT_EQ(slice.variables[0].name, "total");
  EXPECT_EQ(slice.source.text(slice.variables[0].initialiser), "= 7");
  EXPECT_TRUE(slice.variables[1].initialiser.empty());
}

TEST(Slice, TurnsALambdaIntoAFunctor) {
  const Slice slice = slice_of(R"(template <class F> __global__ void each(F f) { f(threadIdx.x); }
int main() {
  constexpr int step = 2;
  int *p = nullptr;
  each<<<1, 1>>>([=] __device__ (int i) { p[i] = step * i; });
}
)",
                               "_Z4eachIZ4mainEUliE_EvT_");
  EXPECT_EQ(slice.name, "each<Lambda>");
  EXPECT_EQ(slice.source.text(), R"(template <class F> __global__ void each(F f) { f(threadIdx.x); }
struct Lambda {
  static constexpr int step = 2;
  int *p;
  __device__ void operator()(int i) const { p[i] = step * i; }
};
)");
}

TEST(Slice, OffersEachInstantiationOfAFunctor) {
  const Source source(R"(template <int N> struct Shift { __device__ int operator()(int x) const { return x << N; } };
template <class F> __global__ void apply(int *p, F f) { *p = f(*p); }
int main() { apply<<<1, 1>>>(nullptr, Shift<1>()); apply<<<1, 1>>>(nullptr, Shift<32>()); }
)");
  const std::vector<Slice> slices = slice_functors(source, cuda());
  ASSERT_EQ(slices.size(), 2);
  EXPECT_EQ(slices[1].name, "Shift<32>");
  EXPECT_EQ(slices[1].source.text(), source.text().substr(0, source.text().find('\n') + 1));
  EXPECT_EQ(slices[1].types[slices[1].result].spelling, "int");
}

TEST(Slice, GivesNothingForAnUnknownKernelOrAKeptMain) {
  EXPECT_FALSE(slice_kernel(Source("__global__ void k(int *) {}\n"), cuda(), "_Z5otherv"));
  const Source kept("__global__ void k(int *) {}\nint main() {\n// cushrink: keep\nreturn 0;\n// cushrink: end\n}\n");
  EXPECT_FALSE(slice_kernel(kept, cuda(), "_Z1kPi"));
}

TEST(Sanitizer, CallsAHandlerForEachKindOfUndefinedBehaviour) {
  const std::string ptx = compile_sanitized(R"(__device__ int sign(int x) { if (x) return 1; }
__global__ void k(int *p, float f) { int a[2] = {}; p[0] = (p[1] + p[2]) / (p[3] << p[4]) ^ a[p[5]] ^ int(sinf(f)); }
)",
                                            "program.cu", cuda())
                              .value();
  for (const char* handler : {"add_overflow", "divrem_overflow", "shift_out_of_bounds", "out_of_bounds",
                              "float_cast_overflow", "missing_return"}) {
    EXPECT_NE(ptx.find(std::string("__ubsan_handle_") + handler), std::string::npos) << handler;
  }
  EXPECT_NE(ptx.find("program.cu\""), std::string::npos);
  EXPECT_EQ(ptx.find(".extern .func  (.param .b32 func_retval0) __nv_sinf"), std::string::npos);
}

TEST(Sanitizer, GivesNothingForAProgramThatClangRefuses) {
  EXPECT_FALSE(compile_sanitized("__global__ void k() { missing(); }\n", "program.cu", cuda()));
}

TEST(SymbolName, IsTheSameForBothCompilers) {
  EXPECT_EQ(readable_name("_ZN6render5scaleIfEEvPT_i"), "render::scale<float>(float*, int)");
  EXPECT_EQ(readable_name("_ZN12_GLOBAL__N_15tallyEPi"), "tally(int*)");
  EXPECT_EQ(readable_name("_ZN34_INTERNAL_7a1b2c3d_4_a_cu_01234567L5totalE"), "total");
  EXPECT_EQ(readable_name("plain"), "plain");
  EXPECT_EQ(name_without_parameters("_Z5applyPFviE"), "apply");
}

TEST(KeptRegions, RunToTheEndCommentOrOfTheText) {
  const std::string text = "a /* cushrink: keep */ b /* cushrink: end */ \"cushrink: keep\" // cushrink: keep\nc";
  EXPECT_EQ(kept_regions(text), (std::vector<Range>{{2, 44}, {62, 81}}));
}

}  // namespace
}  // namespace cushrink

// Programs whose builds differ, or seem to, through no fault of the compiler's.

#include "cases/checked_case.h"

namespace cushrink::testing {
namespace {

class LongBlame : public CaseTest, public ::testing::WithParamInterface<Row> {};

TEST_P(LongBlame, IsNotTheCompilers) {
  write("number", "21\n");
  expect_check(sample("blame/" + GetParam().name), GetParam());
}

const std::vector<std::string> without_asserts{"--release-flags", "-O3 -DNDEBUG"};

INSTANTIATE_TEST_SUITE_P(
    Long, LongBlame,
    ::testing::ValuesIn<std::vector<Row>>({
        {.name = "random-input", .exit = 1, .says = "random_device"},
        {.name = "prints-pid", .exit = 1, .says = "getpid"},
        {.name = "build-stamp", .exit = 1, .says = "__TIME__"},
        {.name = "prints-registers", .exit = 1, .says = "cudaFuncGetAttributes"},
        {.name = "any-order", .exit = 1, .options = {"--", "-Xcompiler", "-fopenmp"}},
        {.name = "timing-table", .exit = 1, .says = "steady_clock"},
        {.name = "reads-stdin", .exit = 1, .options = {"--stdin", "number"}},
        {.name = "fails-alike", .exit = 1, .says = "Both builds fail alike"},
        {.name = "assert-h", .cause = "conditional-code", .lines = {20}, .options = without_asserts},
        {.name = "particle-speed", .cause = "conditional-code", .lines = {5}, .options = without_asserts},
        {.name = "overlap", .cause = "restrict-aliasing", .options = {"--release-flags", "-O3 -restrict"}},
        {.name = "overlap", .exit = 1, .options = {"--debug-flags", "-g -G -Xcompiler -fsanitize=address"}},
        {.name = "overlap", .exit = 2, .says = "use_fastmath", .options = {"--release-flags", "-O3 --use_fastmath"}},
        {.name = "tiny-float", .cause = "fast-math", .options = {"--release-flags", "-O3 -ftz true"}},
        {.name = "const-symbol", .cause = "undefined-behaviour", .lines = {2}, .says = "declared const"},
        {.name = "undefined-member", .cause = "build-error", .says = "undefined reference to `Grid::size'"},
        {.name = "static-assert", .exit = 2, .says = "tile is no multiple of 32"},
        {.name = "named-killed", .exit = 2, .says = "\"Killed\" is undefined"},
    }),
    name_of_row);

using LongMessages = CaseTest;

TEST_F(LongMessages, AFailureOfBothBuildsNamesTheUsersFile) {
  write("early.cu", "#include <cassert>\n\nint main(int count, char **) { assert(count == 2); }\n");
  expect_check("early.cu", {.exit = 1, .says = "early.cu:3: int main"});
}

// A kernel `k(unsigned *p, int n)` runs on two threads with n = 1, and the program prints p[0] and p[1].
struct Innocent {
  std::string name;
  std::string kernel;
  std::string host;  // Before the launch.
  std::vector<std::string> options;
  std::string prelude;
};

std::ostream& operator<<(std::ostream& out, const Innocent& innocent) { return out << innocent.name; }

class LongInnocent : public CaseTest, public ::testing::WithParamInterface<Innocent> {};

TEST_P(LongInnocent, DoesNotConvictTheCompiler) {
  const Innocent& innocent = GetParam();
  write("app.cu",
        "#include <cstdio>\n" + innocent.prelude + "\n__global__ void k(unsigned *p, int n) {\np += threadIdx.x;\n" +
            innocent.kernel + "\n}\nint main() {\nunsigned *p;\ncudaMallocManaged(&p, 64);\nmemset(p, 0, 64);\n" +
            innocent.host + "\nk<<<1, 2>>>(p, 1);\ncudaDeviceSynchronize();\nprintf(\"%u %u\\n\", p[0], p[1]);\n}\n");
  Words words{"check", "app.cu", "--device", "emulator", "-j", "2"};
  words.insert(words.end(), innocent.options.begin(), innocent.options.end());
  const ProcessResult result = cushrink(words);
  const bool only_the_host_varies = innocent.kernel == "*p += n;" && innocent.options.empty();
  EXPECT_TRUE(result.code == 1 || (result.code == 0 && !only_the_host_varies)) << result.out << result.err;
  EXPECT_THAT(result.out, ::testing::Not(::testing::ContainsRegex("Bug in the compiler|NVIDIA")));
}

INSTANTIATE_TEST_SUITE_P(
    Long, LongInnocent,
    ::testing::ValuesIn<std::vector<Innocent>>({
        {"urandom", "*p += n;", R"(fread(p, 4, 2, fopen("/dev/urandom", "rb"));)"},
        {"cycle-counter", "*p += n;", "p[0] = __builtin_ia32_rdtsc();"},
        {"stack-address", "*p += n;", "p[0] = (size_t)&p >> 4;"},
        {"clock-seed",
         "*p += n;",
         "p[0] = std::chrono::steady_clock::now().time_since_epoch().count();",
         {},
         "#include <chrono>"},
        {"registers-as-input", "*p += n;",
         "cudaFuncAttributes a;\ncudaFuncGetAttributes(&a, k);\nprintf(\"%d\\n\", a.numRegs);"},
        {"optimised-host", "*p *= 2;", "#ifdef __OPTIMIZE__\np[0] = 1;\n#endif"},
        {"debug-macro", "#ifdef __CUDACC_DEBUG__\n*p = n;\n#endif"},
        {"macro-of-one-build",
         "*p = TILE;",
         "",
         {"--release-flags", "-O3 -DTILE=8"},
         "#ifndef TILE\n#define TILE 4\n#endif"},
        {"standard-of-one-build", "*p = __cplusplus;", "", {"--release-flags", "-O3 -std=c++20"}},
        {"char-of-one-build", "*p = char(n - 2) < 0;", "", {"--release-flags", "-O3 -Xcompiler -funsigned-char"}},
        {"device-clock", "const long long t = clock64();\nfor (int i = 0; i < 9; i++) *p += n;\n*p = clock64() - t;"},
        {"local-address", "int a[4] = {n};\nvolatile int b = n;\n*p = (size_t)&b + a[n];"},
        {"order-of-locals",
         "volatile int a = n;\nvolatile char b[40] = {1};\nvolatile double c = n;\n*p = (&a < (volatile int *)&c) + 2 "
         "* (b < (volatile char *)&a);"},
        {"is-local", "int x = 3;\n*p = __isLocal(&x);"},
        {"nan-bits", "float zero = 0;\n*p = __float_as_uint(zero / zero);"},
        {"folded-function",
         "float x = 0.7f;\n*p = __float_as_uint(__expf(x) + __sinf(x) + __fdividef(1, x) + rsqrtf(x));"},
        {"float-to-int", "float x = 1e20f;\n*p = (short)x;"},
        {"padding",
         "Pair a;\na.c = n, a.i = 2;\nPair b = a;\nmemcpy(p, &b, 4);",
         "",
         {},
         "struct Pair { char c; int i; };"},
        {"write-to-const", "const int c[2] = {1, 2};\nconst_cast<int *>(c)[n] = 5;\n*p = c[1];"},
        {"endless-loop", "for (int i = 0; i != n; i += 2) {}\n*p = 1;"},
        {"active-mask", "if (threadIdx.x == 0) n++;\n*p = __activemask() + n;"},
        {"unreachable", "if (n == 1) __builtin_unreachable();\n*p = n == 1;"},
    }),
    name_of_row);

}  // namespace
}  // namespace cushrink::testing

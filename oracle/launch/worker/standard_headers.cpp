#include "oracle/launch/worker/standard_headers.h"

#include <fmt/core.h>

#include <initializer_list>

namespace cushrink::launch {
namespace {

using Names = std::initializer_list<const char*>;

std::string in_std(Names names) {
  std::string text = "namespace std {\n";
  for (const char* name : names) text += fmt::format("using ::{};\n", name);
  return text + "}\n";
}

// The 64-bit types are those that the toolkit's own headers declare under NVRTC, or the two would clash.
constexpr const char* integers = R"(
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long long uint64_t;
typedef long long intptr_t;
typedef unsigned long long uintptr_t;
#define INT8_MAX 127
#define INT8_MIN (-128)
#define UINT8_MAX 255
#define INT16_MAX 32767
#define INT16_MIN (-32768)
#define UINT16_MAX 65535
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295U
#define INT64_MAX 9223372036854775807LL
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615ULL
)";

constexpr const char* mathematics = R"(
#define M_PI 3.14159265358979323846
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_LOG2E 1.4426950408889634074
#define HUGE_VALF INFINITY
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
)";

constexpr const char* float_limits = R"(
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
)";

constexpr const char* orders = R"(
#pragma once
namespace std {
template <class T> __device__ constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> __device__ constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
}
)";

std::map<std::string, std::string> make_headers() {
  std::map<std::string, std::string> headers;
  const auto add_c_header = [&](const std::string& name, const std::string& text) {
    headers[name + ".h"] = "#pragma once\n" + text;
    headers["c" + name] = fmt::format("#include <{}.h>\n", name);
  };
  // NVRTC declares the functions itself, in the global namespace.
  add_c_header("assert", "");
  add_c_header("stddef", in_std({"size_t", "ptrdiff_t"}));
  add_c_header("stdio", in_std({"printf", "size_t"}));
  add_c_header("stdlib", "#define RAND_MAX 2147483647\n" + in_std({"abs", "malloc", "free", "size_t"}));
  add_c_header("string", in_std({"memcpy", "memset", "size_t"}));
  add_c_header("stdint", integers + in_std({"int8_t", "int16_t", "int32_t", "int64_t", "uint8_t", "uint16_t",
                                            "uint32_t", "uint64_t", "intptr_t", "uintptr_t"}));
  add_c_header("math",
               mathematics + in_std({"abs",   "fabs",  "sqrt", "cbrt",  "exp",   "exp2",  "log",      "log2",
                                     "log10", "pow",   "sin",  "cos",   "tan",   "asin",  "acos",     "atan",
                                     "atan2", "tanh",  "fma",  "fmin",  "fmax",  "fmod",  "floor",    "ceil",
                                     "round", "trunc", "erf",  "hypot", "isnan", "isinf", "isfinite", "copysign"}));
  add_c_header("limits", "#include <cuda/std/climits>\n");
  add_c_header("float", float_limits);
  for (const char* name : {"array", "limits", "type_traits", "utility"}) {
    headers[name] = fmt::format("#include <cuda/std/{}>\nnamespace std {{ using namespace ::cuda::std; }}\n", name);
  }
  headers["sys/types.h"] =
      "typedef long ssize_t;\ntypedef unsigned short ushort;\ntypedef unsigned uint;\ntypedef unsigned long ulong;\n";
  headers["algorithm"] = orders;
  return headers;
}

}  // namespace

const std::map<std::string, std::string>& standard_headers() {
  static const std::map<std::string, std::string> headers = make_headers();
  return headers;
}

}  // namespace cushrink::launch

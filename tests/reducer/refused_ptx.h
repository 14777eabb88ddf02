#pragma once

#include <fmt/format.h>

#include <string>

namespace cushrink::testing {

// With these flags any ptxas refuses a double. That is a fault of one build only, and takes milliseconds to see.
inline constexpr const char* refuse_doubles = "-Xptxas=--warn-on-double-precision-use,--warning-as-error";

// Kernels of integer arithmetic. One of them has one addition of doubles.
inline std::string ptx_with_one_double(int kernels) {
  std::string text = ".version 8.0\n.target sm_90\n.address_size 64\n";
  for (int kernel = 0; kernel < kernels; ++kernel) {
    text +=
        fmt::format(".visible .entry k{}(.param .u64 p) {{\n.reg .b32 %r<9>;\n.reg .b64 %a;\n.reg .f64 %d;\n", kernel);
    text += "ld.param.u64 %a, [p];\n";
    for (int i = 0; i < 8; ++i) {
      text += fmt::format("ld.global.u32 %r{0}, [%a+{1}];\nadd.u32 %r{0}, %r{0}, {0};\nst.global.u32 [%a], %r{0};\n", i,
                          4 * i);
      if (kernel == kernels / 2 && i == 4)
        text += "ld.global.f64 %d, [%a];\nadd.f64 %d, %d, %d;\nst.global.f64 [%a], %d;\n";
    }
    text += "ret;\n}\n";
  }
  return text;
}

}  // namespace cushrink::testing

#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace cushrink::fuzz {

// Each fuzzer defines this. Bad input may be refused, but only with the error that its reader documents.
void read(std::string_view bytes);

inline void expect(bool holds) {
  if (!holds) std::abort();
}

}  // namespace cushrink::fuzz

// Only a fuzzer's main file includes this header.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  cushrink::fuzz::read({reinterpret_cast<const char*>(data), size});
  return 0;
}

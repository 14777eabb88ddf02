#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "oracle/capture/capture.h"

namespace cushrink::testing {

inline constexpr std::uint64_t device_base = 0x7f0000000000;

template <typename Value>
std::vector<std::byte> bytes_of(const std::vector<Value>& values) {
  std::vector<std::byte> bytes(values.size() * sizeof(Value));
  std::memcpy(bytes.data(), values.data(), bytes.size());
  return bytes;
}

inline std::vector<std::byte> pointer_to(std::uint64_t offset) {
  return bytes_of<std::uint64_t>({device_base + offset});
}

// The kernel `k(in, out)`, in which %in and %out point to the thread's own word. The body starts on line 14.
inline std::string ptx_with(const std::string& body) {
  return R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry k(.param .u64 first, .param .u64 second)
{
.reg .b16 %h<4>;
.reg .b32 %r<8>;
.reg .b64 %in, %out;
mov.u32 %r0, %tid.x;
ld.param.u64 %in, [first];
ld.param.u64 %out, [second];
mad.wide.u32 %in, %r0, 4, %in;
mad.wide.u32 %out, %r0, 4, %out;
)" + body +
         "\nret;\n}\n";
}

// Of 64 threads, whose inputs are all `word`.
inline Launch launch_on(std::uint32_t word) {
  return {
      .kernel = "k",
      .block = {64},
      .parameters = {pointer_to(0), pointer_to(4096)},
      .buffers = {{device_base, bytes_of(std::vector(64, word))}, {device_base + 4096, std::vector<std::byte>(256)}}};
}

inline capture::Capture capture_of(const std::string& ptx, const Launch& launch) {
  capture::KernelText text{.is_ptx = true, .source = Source(ptx, "kernel.ptx"), .entry = "k", .architecture = "sm_90"};
  return {.command = "python test.py",
          .ending = "exit 1",
          .failed = true,
          .gpu = "a GPU",
          .kernels = {{"k", {{.number = 1, .load = [launch] { return launch; }}}, [text] { return text; }}}};
}

}  // namespace cushrink::testing

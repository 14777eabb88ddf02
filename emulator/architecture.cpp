#include "emulator/architecture.h"

#include <charconv>

namespace cushrink::emulator {

Architecture architecture_of(std::string_view ptx) {
  static constexpr Architecture known[] = {
      {50, 48 << 10, 0, 2048, 32},      {70, 96 << 10, 0, 2048, 32},      {75, 64 << 10, 0, 1024, 16},
      {80, 163 << 10, 1024, 2048, 32},  {86, 99 << 10, 1024, 1536, 16},   {87, 163 << 10, 1024, 1536, 16},
      {88, 99 << 10, 1024, 1536, 16},   {89, 99 << 10, 1024, 1536, 24},   {90, 227 << 10, 1024, 2048, 32},
      {101, 227 << 10, 1024, 1536, 24}, {103, 227 << 10, 1024, 2048, 32}, {110, 227 << 10, 1024, 1536, 24},
      {120, 99 << 10, 1024, 1536, 24},
  };
  constexpr std::string_view target = ".target sm_";
  Architecture result;
  int number = result.number;
  if (const std::size_t at = ptx.find(target); at != ptx.npos)
    std::from_chars(ptx.data() + at + target.size(), ptx.data() + ptx.size(), number);
  for (const Architecture& architecture : known) {
    if (architecture.number <= number) result = architecture;
  }
  result.number = number;
  return result;
}

}  // namespace cushrink::emulator

#include "properties/random_program.h"

#include <vector>

namespace cushrink::testing {
namespace {

// Programs are written from patterns, in which a capital after `$` stands for a random part. Every scope uses the same
// few names, so that moving code makes them clash.
class Writer {
 public:
  explicit Writer(std::mt19937& random) : random_(random) {}

  std::string program() {
    std::string text = "typedef unsigned int u32;\nconst int size = 2 + 2;\n__device__ u32 total;\n";
    text += fill("__device__ $T mix(u32 a, $T b, u32 c = 3) { return $A; }\n");
    calls_ = {"(u32)mix($A, $A)", "(u32)mix($A, $A, $A)"};
    text += fill("__device__ u32 pick($T a, u32 b) { $T c = a; $S if ($C) return $A; $S return $A; }\n");
    calls_.emplace_back("pick($A, $A)");
    text += fill(R"(__device__ u32 bump(u32 &a, u32 b) {
  u32 c = a++;
  for (int i = 0; i < 3; i++) { total += i; if ($C) return $A; }
  return $A;
}
struct Sum {
  u32 c;
  __device__ void add(u32 a, $T b) { c += $A; }
  __device__ u32 operator()(u32 a, u32 b) const { return $A; }
};
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
  u32 a = in[0], b = in[1];
  $T c = in[2];
  const $T first = in[3];
  u32 table[size] = {a, 2, 3};
  Sum sum{b};
  auto scale = [&](u32 b) { return (u32)a * b + first; };
  $S $S
  u32 late;
  late = bump(a, b++);
  sum.add($A, $A);
  $S
  out[0] = scale($A) + sum($A, $A);
  out[1] = table[a & 3] + late;
  $S
  *(out + 2) = a; out[3] = b; (&out[4])[0] = c; out[5] = total;
})");
    return text;
  }

 private:
  using Patterns = std::vector<std::string_view>;

  std::string_view choose(const Patterns& patterns) { return patterns[random_() % patterns.size()]; }

  std::string fill(std::string_view pattern, int depth = 2) {
    std::string text;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      text += pattern[at] == '$' ? fill(part(pattern[++at], depth), depth - 1) : std::string(1, pattern[at]);
    }
    return text;
  }

  std::string_view part(char letter, int depth) {
    switch (letter) {
      case 'T':
        return choose({"u32", "unsigned", "short", "unsigned char", "int", "unsigned long long"});
      case 'V':
        return choose({"a", "b", "c"});
      case 'C':
        return choose({"($E & 2)", "$E < $E", "(short)$V <= (short)$V", "(($V & 1) && $E > 99u)"});
      case 'A':  // Of any type.
        return choose({"$V", "$V", "$E", "$E", "-7", "(signed char)$E"});
      case 'E':  // Unsigned, so that nothing overflows.
        if (depth <= 0) return choose({"(u32)$V", "static_cast<u32>($V)", "0x9e3779b9u", "(5u - 7)"});
        if (!calls_.empty() && random_() % 5 == 0) return choose(calls_);
        return choose({"($E + $A)", "($E - $A)", "($E * $A)", "($E ^ $A)", "($E >> ($V & 7))", "(-$E)",
                       "(u32)(short)$E", "($C ? $E : $E)", "min($E, 77777u)"});
      default:
        if (depth <= 0) return choose({"$V = $E;", "$V ^= $A;", "b = b ^ $E;"});
        return choose({"$V = $E;", "if ($C) { $S } else { $S }", "if ($C) a = $E; else a = $E;",
                       "if ($C) { if ($C) $S } else $S", "for (u32 i = 1; i < 3; i += 1) { $V ^= i; $S }",
                       "{ $T t = $V; $V ^= $E + t; }", "{ u32 t = $E; { u32 a = t; b ^= a; } }",
                       "{ auto &r = $V; r ^= $E; ; }"});
    }
  }

  std::mt19937& random_;
  Patterns calls_;
};

}  // namespace

std::string random_program(std::mt19937& random) { return Writer(random).program(); }

}  // namespace cushrink::testing

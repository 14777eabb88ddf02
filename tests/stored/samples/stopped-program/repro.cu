// $ nvcc -g -G -O0 -arch=sm_90 repro.cu -o debug && ./debug
// $ nvcc -O3 -arch=sm_90 repro.cu -o release && ./release
// Reduced by cushrink with nvcc 13.0.88 on its PTX emulator.

#include <cstdio>
int wraps(int value) {
  int next = value + 1;
  return next < value;
}
int main(int count, char **) { printf("%d\n", wraps(2147483646 + count)); }

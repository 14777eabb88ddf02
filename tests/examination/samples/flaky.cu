// The release build is wrong in 30 runs of 100. A file in shared memory counts them, so that tests can rely on it.
#include <cstdio>

__global__ void put(int *place, int value) { *place = value; }

int main(int, char **argv) {
  int value = 0, *place;
#ifdef __OPTIMIZE__
  FILE *tally = fopen(argv[1], "a");
  value = ftell(tally) * 30 % 100 < 30;
  fputc('.', tally);
#endif
  cudaMalloc(&place, sizeof value);
  put<<<1, 1>>>(place, value);
  cudaMemcpy(&value, place, sizeof value, cudaMemcpyDeviceToHost);
  printf("%d\n", value);
}

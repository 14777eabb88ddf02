// Its argument chooses what goes wrong, and in which build.
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <string>

#ifdef __CUDACC_DEBUG__
constexpr bool kRelease = false;
#else
constexpr bool kRelease = true;
#endif

__global__ void put(volatile int *place, int value, bool spin) {
  *place = value;
  while (spin && *place == value) {
  }
}

int main(int, char **argv) {
  const std::string mood = argv[1];
  const auto start = std::chrono::steady_clock::now();
  int *place, value = 1;
  cudaMalloc(&place, sizeof value);
  srand(time(nullptr));
  if (mood == "seeded") value = rand();
  if (mood == "racy") value = syscall(SYS_getpid);
  if (mood == "wrong" || mood == "file") value += kRelease;
  put<<<1, mood == "launch" && !kRelease ? 2048 : 1>>>(mood == "fault" && kRelease ? nullptr : place, value, mood == "hang" && kRelease);
  cudaMemcpy(&value, place, sizeof value, cudaMemcpyDeviceToHost);

  if (mood == "file") {
    std::string word;
    std::ifstream("data/in.txt") >> word;
    std::ofstream("data/out.txt") << word << value << "\n";
    std::ofstream(argv[2]) << "changed\n";
    return 0;
  }
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
  printf("%s: process %d at %p took %f ms\n", argv[0], mood == "racy" ? 0 : getpid(), (void *)&value, took.count());
  printf("value %d, input %d\n", value, getchar());
  if (mood == "labelled") puts(kRelease ? "build: release" : "build: debug");
  if (mood == "rounded") printf("%.7f\n", kRelease ? 2.0000001 : 2.0);
  if (mood == "crash" && kRelease) abort();
  return mood == "exit" && !kRelease ? 3 : 0;
}

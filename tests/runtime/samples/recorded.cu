// One use of the recorder for each first argument.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <random>
#include <string>

__global__ void mark(int* cell, int value) { *cell = value; }
__device__ int table[24];

void print_seeds() {
  using namespace std::chrono;
  unsigned drawn = 0, entropy = 0;
  if (getrandom(&drawn, sizeof drawn, 0) != sizeof drawn || getentropy(&entropy, sizeof entropy) != 0) return;
  timeval day;
  gettimeofday(&day, nullptr);
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  std::random_device device;
  printf("%u %u %ld %ld %ld %ld ", drawn, entropy, day.tv_usec, now.tv_nsec, clock(), time(nullptr));
  printf("%ld %ld ", system_clock::now().time_since_epoch().count(), steady_clock::now().time_since_epoch().count());
  printf("%d %s ", getpid(), __TIME__);
  const unsigned first = device();
  printf("%u %s\n", first, first == device() ? "constant" : "varied");
  for (const auto start = steady_clock::now(); steady_clock::now() - start < milliseconds(100);) {
  }
}

// Sets the last cell of a 2 x 3 x 4 table, and brings the table back in rows that are padded with what differs in each run.
void copy_back(const std::string& how, int value) {
  int* cells;
  cudaGetSymbolAddress((void**)&cells, table);
  mark<<<1, 1>>>(cells + 23, value);
  int host[2][3][5];
  for (int i = 0; i < 30; i++) host[i / 15][i / 5 % 3][i % 5] = gettid();
  if (how == "2d") cudaMemcpy2D(host, 20, cells, 16, 16, 6, cudaMemcpyDeviceToHost);
  if (how == "2d-async") cudaMemcpy2DAsync(host, 20, cells, 16, 16, 6, cudaMemcpyDeviceToHost);
  if (how == "symbol-async") cudaMemcpyFromSymbolAsync(host, table, sizeof table);
  cudaMemcpy3DParms box = {};
  box.srcPtr = {cells, 16, 16, 3};
  box.dstPtr = {host, 20, 20, 3};
  box.extent = {16, 3, 2};
  box.kind = cudaMemcpyDeviceToHost;
  if (how == "3d") cudaMemcpy3D(&box);
}

extern "C" int __open_2(const char*, int);

// Each call is the first to name its file, and so must bring it.
void use_files() {
  struct stat status;
  struct statx extended;
  const int folder = open("data", O_PATH);
  printf("%d", lstat("data/a", &status) == 0);
  printf("%d", statx(AT_FDCWD, "data/b", 0, STATX_SIZE, &extended) == 0);
  printf("%d", fstatat(folder, "c", &status, 0) == 0);
  printf("%d", __open_2("data/d", O_RDONLY) >= 0);
  printf("%d", write(openat(folder, "e", O_WRONLY | O_APPEND), "more", 4) == 4);
  printf("%d", unlinkat(folder, "f", 0) == 0 && access("data/f", F_OK) != 0);
  const auto old_stat = (int (*)(int, const char*, struct stat*))dlsym(RTLD_DEFAULT, "__xstat");
  printf("%d", old_stat(1, "data/g", &status) == 0);
  printf("%d\n", access(("/proc/" + std::to_string(getpid()) + "/status").c_str(), R_OK) == 0);
}

int main(int, char** words) {
  if (std::string(words[1]) == "seeds") return print_seeds(), 0;
  if (std::string(words[1]) == "files") return use_files(), 0;
  copy_back(words[1], atoi(words[2]));
}

// One slip in the order of work for each first argument. With a second argument it is corrected.
// A comment in brackets names a line for the tests.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <string>
#include <vector>

constexpr int n = 64, bytes = n * sizeof(int);
bool fixed;
int *a, *b;
cudaStream_t first, second;
cudaEvent_t event;
__managed__ int answer;

__global__ void put(int* to, int value) {
  to[threadIdx.x] = value;  // [put]
}
__global__ void take(const int* from, int* to) {
  const int value = from[threadIdx.x];  // [take]
  to[threadIdx.x] = value + 1;
}
__global__ void count(int* total) { atomicAdd(total, 1); }
__global__ void reply() {
  answer = 42;  // [reply]
}

void show(const int* device) {
  int value = -1;
  const cudaError_t error = cudaDeviceSynchronize();
  cudaMemcpy(&value, device, sizeof value, cudaMemcpyDefault);
  printf("%d%s\n", value, error || cudaGetLastError() ? " with an error" : "");
}

void order(cudaStream_t before, cudaStream_t after) {
  cudaEventRecord(event, before);
  cudaStreamWaitEvent(after, event);
}

void launch_twice(cudaGraph_t graph) {
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphDestroy(graph);
  cudaGraphLaunch(executable, first);
  cudaGraphLaunch(executable, second);
}

template <typename Record>
cudaGraph_t captured(Record record) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  record();
  cudaStreamEndCapture(first, &graph);
  return graph;
}

void two_streams() {
  put<<<1, n, 0, first>>>(a, 5);  // [two-streams 1]
  if (fixed) order(first, second);
  take<<<1, n, 0, second>>>(a, b);  // [two-streams 2]
  show(b);
}

void early_event() {
  if (!fixed) cudaEventRecord(event, first);
  put<<<1, n, 0, first>>>(a, 5);  // [early-event 1]
  if (fixed) cudaEventRecord(event, first);
  cudaEventSynchronize(event);
  take<<<1, n, 0, second>>>(a, b);  // [early-event 2]
  show(b);
}

void legacy_stream() {
  cudaStream_t own;
  cudaStreamCreateWithFlags(&own, fixed ? cudaStreamDefault : cudaStreamNonBlocking);
  cudaMemset(a, 1, bytes);       // [legacy-stream 1]
  take<<<1, n, 0, own>>>(a, b);  // [legacy-stream 2]
  show(b);
}

void per_thread_stream() {
  cudaStream_t own;
  cudaStreamCreate(&own);
  put<<<1, n, 0, own>>>(a, 5);                                                // [per-thread-stream 1]
  take<<<1, n, 0, fixed ? cudaStreamLegacy : cudaStreamPerThread>>>(a, b);  // [per-thread-stream 2]
  show(b);
}

void managed_read() {
  reply<<<1, 1>>>();  // [managed-read 1]
  if (fixed) cudaStreamSynchronize(0);
  printf("%d\n", answer);  // [managed-read 2]
}

void pinned_write() {
  int* pinned;
  cudaMallocHost(&pinned, 2 * bytes);
  pinned[0] = 5;
  cudaMemcpyAsync(a, pinned, bytes, cudaMemcpyHostToDevice, first);  // [pinned-write 1]
  pinned[fixed ? n : 0] = 6;                                         // [pinned-write 2]
  show(a);
}

void pinned_input() {
  char* pinned;
  cudaMallocHost(&pinned, 2 * bytes);
  pinned[0] = 5, pinned[1] = pinned[2] = pinned[3] = 0;
  const int file = open("/dev/zero", O_RDONLY);
  cudaMemcpyAsync(a, pinned, bytes, cudaMemcpyHostToDevice, first);                // [pinned-input 1]
  if (read(file, pinned + (fixed ? bytes : 0), bytes) != bytes) puts("not read");  // [pinned-input 2]
  show(a);
}

void early_release() {
  int* scratch;
  cudaMallocAsync(&scratch, bytes, first);
  put<<<1, n, 0, first>>>(scratch, 5);
  order(first, second);
  take<<<1, n, 0, second>>>(scratch, b);  // [early-release 1]
  cudaFreeAsync(scratch, fixed ? second : first);  // [early-release 2]
  show(b);
}

void graph_branches() {
  launch_twice(captured([] {
    order(first, second);
    put<<<1, n, 0, first>>>(a, 5);  // [graph-branches 1]
    if (fixed) order(first, second);
    take<<<1, n, 0, second>>>(a, b);  // [graph-branches 2]
    order(second, first);
  }));
  show(b);
}

void graph_vector() {
  std::vector<int> kept(n, 7);
  launch_twice(captured([&] {
    std::vector<int> brief(n, 7);
    cudaMemcpyAsync(a, (fixed ? kept : brief).data(), bytes, cudaMemcpyHostToDevice, first);  // [graph-vector 2]
  }));
  show(a);
}

__attribute__((noinline)) void copy_variable(const int* kept) {
  const int brief = 7;
  cudaMemcpyAsync(a, fixed ? kept : &brief, sizeof brief, cudaMemcpyHostToDevice, first);  // [graph-variable 2]
  asm volatile("");
}

void graph_variable() {
  const int kept = 7;
  launch_twice(captured([&] { copy_variable(&kept); }));
  show(a);
}

// These only look like races.
void innocent() {
  put<<<1, n / 2, 0, first>>>(a, 5);
  put<<<1, n / 2, 0, second>>>(a + n / 2, 6);
  count<<<1, n, 0, first>>>(b);
  count<<<1, n, 0, second>>>(b);
  cudaDeviceSynchronize();
  int *managed, host[n];
  cudaMallocManaged(&managed, 2 * bytes);
  take<<<1, n, 0, first>>>(a, managed);
  cudaMemcpyAsync(host, a, bytes, cudaMemcpyDeviceToHost, second);
  managed[n] = 3;
  static volatile bool called;
  cudaLaunchHostFunc(first, [](void*) { called = true; }, nullptr);
  while (!called) cudaStreamQuery(first);
  printf("%d %d %d\n", managed[0], managed[n], host[n - 1]);
}

int main(int count, char** words) {
  const std::map<std::string, void (*)()> slips{
      {"two-streams", two_streams},     {"early-event", early_event},       {"legacy-stream", legacy_stream},
      {"managed-read", managed_read},   {"pinned-write", pinned_write},     {"per-thread-stream", per_thread_stream},
      {"pinned-input", pinned_input},   {"early-release", early_release},   {"graph-branches", graph_branches},
      {"graph-vector", graph_vector},   {"graph-variable", graph_variable}, {"innocent", innocent}};
  fixed = count > 2;
  for (int** memory : {&a, &b}) cudaMalloc(memory, bytes), cudaMemset(*memory, 0, bytes);
  for (cudaStream_t* stream : {&first, &second}) cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
  cudaEventCreate(&event);
  cudaDeviceSynchronize();
  slips.at(words[1])();
}

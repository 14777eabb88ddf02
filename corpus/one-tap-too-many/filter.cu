// A short filter over a signal, with a gain for each channel.
#include <cstdio>
#include <vector>

constexpr int kTaps = 4;

struct Filter {
  int taps[kTaps];
  int gain;
};

__device__ Filter design(int channel) {
  Filter filter;
  filter.gain = channel + 2;
  for (int i = 0; i <= kTaps; i++) filter.taps[i] = 1 << i;
  return filter;
}

__device__ int respond(const Filter &filter, const int *window) {
  int sum = 0;
  for (int i = 0; i < kTaps; i++) sum += filter.taps[i] * window[i];
  return sum * filter.gain;
}

__global__ void convolve(const int *signal, int length, int *out) {
  const int at = threadIdx.x, channel = blockIdx.x;
  if (at + kTaps <= length) out[channel * length + at] = respond(design(channel), signal + at);
}

int main() {
  const int length = 48, channels = 3;
  std::vector<int> signal(length), out(length * channels);
  for (int i = 0; i < length; i++) signal[i] = i * i % 17 - 8;
  int *d_signal, *d_out;
  cudaMalloc(&d_signal, signal.size() * sizeof(int));
  cudaMalloc(&d_out, out.size() * sizeof(int));
  cudaMemcpy(d_signal, signal.data(), signal.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(d_out, 0, out.size() * sizeof(int));
  convolve<<<channels, 64>>>(d_signal, length, d_out);
  if (cudaMemcpy(out.data(), d_out, out.size() * sizeof(int), cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  for (int channel = 0; channel < channels; channel++) printf("channel %d: %d\n", channel, out[channel * length + 5]);
}

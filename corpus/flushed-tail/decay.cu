// Counts the steps until a signal has died away. The release build uses --use_fast_math.
#include <cstdio>

__global__ void fade(const float *levels, float factor, int *steps) {
  float level = levels[threadIdx.x];
  int count = 0;
  while (level > 0.0f && count < 1000) {
    level *= factor;
    count++;
  }
  steps[threadIdx.x] = count;
}

int main() {
  const float levels[4] = {1.0f, 0.125f, 3000.0f, 1e-20f};
  float *d_levels;
  int *d_steps, steps[4];
  cudaMalloc(&d_levels, sizeof levels);
  cudaMalloc(&d_steps, sizeof steps);
  cudaMemcpy(d_levels, levels, sizeof levels, cudaMemcpyHostToDevice);
  fade<<<1, 4>>>(d_levels, 0.25f, d_steps);
  if (cudaMemcpy(steps, d_steps, sizeof steps, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  for (int i = 0; i < 4; i++) printf("%g is gone after %d steps\n", levels[i], steps[i]);
}

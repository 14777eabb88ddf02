// Scores random queries against random documents, and adds the scores up in fixed point.
#include <cublas_v2.h>
#include <curand.h>

#include <climits>
#include <cstdio>
#include <vector>

constexpr int kDocuments = 512;
constexpr int kFeatures = 256;
constexpr int kRounds = 12;

__device__ int add_saturating(int total, int gain) {
  int sum = total + gain;
  return sum < total ? INT_MAX : sum;
}

__global__ void accumulate(const float *scores, int *totals, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  int gain = __float2int_rn(fabsf(scores[i]) * 64.0f) & 0x7fff;
  totals[i] = add_saturating(totals[i], gain << 16);
}

int main() {
  float *documents, *query, *scores;
  int *totals;
  cudaMalloc(&documents, kDocuments * kFeatures * sizeof(float));
  cudaMalloc(&query, kFeatures * sizeof(float));
  cudaMalloc(&scores, kDocuments * sizeof(float));
  cudaMalloc(&totals, kDocuments * sizeof(int));
  cudaMemset(totals, 0, kDocuments * sizeof(int));

  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandSetPseudoRandomGeneratorSeed(generator, 7);
  curandGenerateUniform(generator, documents, kDocuments * kFeatures);
  cublasHandle_t blas;
  cublasCreate(&blas);

  const float one = 1, zero = 0;
  for (int round = 0; round < kRounds; round++) {
    curandGenerateUniform(generator, query, kFeatures);
    cublasSgemv(blas, CUBLAS_OP_N, kDocuments, kFeatures, &one, documents, kDocuments, query, 1, &zero, scores, 1);
    accumulate<<<kDocuments / 128, 128>>>(scores, totals, kDocuments);
  }

  std::vector<int> result(kDocuments);
  cudaMemcpy(result.data(), totals, kDocuments * sizeof(int), cudaMemcpyDeviceToHost);
  int saturated = 0;
  for (int total : result) saturated += total == INT_MAX;
  printf("%d of %d documents saturated\n", saturated, kDocuments);
  cublasDestroy(blas);
  curandDestroyGenerator(generator);
}

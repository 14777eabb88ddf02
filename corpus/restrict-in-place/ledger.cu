// Running balances of a few accounts, worked out in place.
#include <cstdio>

constexpr int kAccounts = 8;
constexpr int kDays = 4;

__device__ int with_fee(const int *__restrict__ fees, int balance) { return balance - fees[balance & 1]; }

__device__ void carry_forward(int *__restrict__ to, const int *__restrict__ from, const int *fees) {
  for (int day = 1; day < kDays; day++) to[day] = with_fee(fees, from[day - 1]) + from[day];
}

__global__ void settle(int *balances, const int *payments, const int *fees) {
  carry_forward(balances + threadIdx.x * kDays, payments + threadIdx.x * kDays, fees);
}

int main() {
  int ledger[kAccounts * kDays];
  for (int i = 0; i < kAccounts * kDays; i++) ledger[i] = 10 + i * 7 % 23;
  const int fees[2] = {1, 2};
  int *d_ledger, *d_fees;
  cudaMalloc(&d_ledger, sizeof ledger);
  cudaMalloc(&d_fees, sizeof fees);
  cudaMemcpy(d_ledger, ledger, sizeof ledger, cudaMemcpyHostToDevice);
  cudaMemcpy(d_fees, fees, sizeof fees, cudaMemcpyHostToDevice);
  settle<<<1, kAccounts>>>(d_ledger, d_ledger, d_fees);
  if (cudaMemcpy(ledger, d_ledger, sizeof ledger, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  for (int i = 0; i < kAccounts; i += 2) printf("account %d ends at %d\n", i, ledger[i * kDays + kDays - 1]);
}

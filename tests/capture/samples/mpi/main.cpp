#include <mpi.h>

#include <cstdio>
extern "C" void flip128(int*);
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, x[128], sum = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; i < 128; i++) x[i] = i + rank;
  flip128(x);
  MPI_Reduce(x, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%d\n", sum);
  MPI_Finalize();
}

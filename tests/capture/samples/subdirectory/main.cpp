#include <stdio.h>
#include <stdlib.h>
extern "C" void flip128(int*);
int main(void) {
  int* x = (int*)malloc(512);
  for (int i = 0; i < 128; i++) x[i] = i;
  flip128(x);
  printf("%d %d\n", x[0], x[127]);
}

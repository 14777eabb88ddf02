#!/bin/sh
# The release build crashes the compiler, and the debug build does not.
nvcc -x cu -arch=sm_90 -O3 -cubin case.cpp -o case.cubin >log 2>&1
test $? = 139 && nvcc -x cu -arch=sm_90 -g -G -O0 -cubin case.cpp -o case.cubin >log 2>&1

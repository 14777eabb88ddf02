#!/bin/sh
# Both builds are free of warnings about uninitialised use, run to their end, and print different text.
for build in "-g -G -O0" -O3; do
  # shellcheck disable=SC2086 # The flags are words.
  nvcc -x cu -arch=sm_90 $build --diag-error=549,940,117 case.cpp -o program >log 2>&1 || exit 1
  timeout 5 ./program >"output$(echo "$build" | tr -d ' ')" 2>&1 || exit 1
done
! cmp -s output-g-G-O0 output-O3

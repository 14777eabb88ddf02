#!/bin/sh
nvcc -x cu -arch=sm_90 -std=c++20 -cuda case.cpp -o case.ii 2>&1 | grep -q 'assertion failed.*find_allocated_name_reference'

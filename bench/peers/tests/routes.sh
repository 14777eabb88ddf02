#!/bin/sh
g++ -std=c++17 -fsyntax-only case.cpp 2>log && grep -q 'returning reference to temporary' log

#!/bin/sh
# C++17 takes it, and C++20 finds no constructor for a list in braces.
g++ -std=c++17 -fsyntax-only -Werror case.cpp 2>log &&
  g++ -std=c++20 -fsyntax-only case.cpp 2>&1 | grep -q 'no matching function.*brace-enclosed'

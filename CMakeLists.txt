cmake_minimum_required(VERSION 3.24)
project(cushrink VERSION 0.1.0 LANGUAGES C CXX)

option(CUSHRINK_TESTS "Build the tests and benchmarks" ON)
option(CUSHRINK_WERROR "Treat warnings as errors" OFF)

include(cmake/settings.cmake)
include(cmake/component.cmake)

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(CUDAToolkit REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)

add_subdirectory(support)
add_subdirectory(source)
add_subdirectory(passes)
add_subdirectory(emulator)
add_subdirectory(oracle)
add_subdirectory(report)
add_subdirectory(reducer)
add_subdirectory(cli)

if(CUSHRINK_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench/emulator)
  add_subdirectory(fuzz)
endif()

include(cmake/install.cmake)
# A compiler cache can share objects between build folders only if no precompiled header goes into them.
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  include(cmake/precompiled.cmake)
endif()

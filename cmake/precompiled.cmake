# Reading the standard library, fmt and nlohmann-json is half the time of compiling most files, so it is done once for
# each set of flags. A source with flags of its own needs SKIP_PRECOMPILE_HEADERS.
set(standard_headers
  <algorithm> <array> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <ranges> <set> <span>
  <string> <unordered_map> <variant> <vector> <fmt/format.h>)

target_precompile_headers(support PRIVATE ${standard_headers} <nlohmann/json.hpp>)
foreach(target IN ITEMS source passes oracle_toolchain oracle_run oracle_project oracle_launch oracle_fault
    oracle_capture oracle_subjects oracle_diagnosis report reducer_search reducer_job reducer_batch cli)
  target_precompile_headers(${target} REUSE_FROM support)
endforeach()
target_precompile_headers(emulator PRIVATE ${standard_headers})

get_property(test_programs GLOBAL PROPERTY CUSHRINK_TEST_PROGRAMS)
list(POP_FRONT test_programs first)
if(first)
  target_precompile_headers(${first} PRIVATE ${standard_headers} <nlohmann/json.hpp> <gmock/gmock.h>)
endif()
foreach(target IN LISTS test_programs)
  target_precompile_headers(${target} REUSE_FROM ${first})
endforeach()

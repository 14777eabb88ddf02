# `fuzzers` builds a libFuzzer program for each reader of other people's bytes. Only the reader's own files are compiled
# again, with the sanitizers. They take the place of their copies in the libraries.
add_custom_target(fuzzers)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
set(instrumented ${sanitizers} -O0 -gline-tables-only -D_GLIBCXX_ASSERTIONS)

function(cushrink_fuzzer name libraries)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB readers ${ARGN})
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp ${readers})
  target_compile_options(fuzz_${name} PRIVATE ${instrumented})
  target_link_options(fuzz_${name} PRIVATE ${sanitizers})
  target_link_libraries(fuzz_${name} PRIVATE ${libraries})
  add_dependencies(fuzzers fuzz_${name})
endfunction()

cushrink_fuzzer(tokens source source/tokens.cpp source/file_form.cpp)
cushrink_fuzzer(ptx emulator emulator/ptx/*.cpp)
set_target_properties(fuzz_ptx PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# Both kinds of stored record share these.
add_library(fuzz_records OBJECT EXCLUDE_FROM_ALL mutate_record.cpp ../support/cbor.cpp ../source/source.cpp)
target_compile_options(fuzz_records PRIVATE ${instrumented})
target_link_libraries(fuzz_records PUBLIC source)
cushrink_fuzzer(checkpoint "fuzz_records;reducer_job" reducer/job/checkpoint.cpp reducer/search/state.cpp)
cushrink_fuzzer(capture "fuzz_records;oracle_capture" oracle/capture/*_file.cpp oracle/capture/capture_folder.cpp)

cushrink_component(oracle FOLDERS diagnosis fault launch launch/isolate project run run/stages subjects
  subjects/compilation subjects/script toolchain USES emulator source ${CMAKE_DL_LIBS})
target_include_directories(oracle SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
set_source_files_properties(toolchain/toolkit.cpp PROPERTIES COMPILE_DEFINITIONS
  "CUSHRINK_BUILD_NVCC=\"${CUDAToolkit_NVCC_EXECUTABLE}\"")
add_subdirectory(launch/worker)

add_subdirectory(run/recorder)
add_dependencies(oracle cushrink-recorder cushrink-runtime)

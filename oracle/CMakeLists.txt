cushrink_component(oracle FOLDERS cause compilation input launch launch/isolate program script
  USES emulator source ${CMAKE_DL_LIBS})
target_include_directories(oracle SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
set_source_files_properties(toolchain.cpp PROPERTIES COMPILE_DEFINITIONS
  "CUSHRINK_BUILD_NVCC=\"${CUDAToolkit_NVCC_EXECUTABLE}\"")
add_subdirectory(launch/worker)

add_subdirectory(recorder)
add_dependencies(oracle cushrink-recorder cushrink-runtime)

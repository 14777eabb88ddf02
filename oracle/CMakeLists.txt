# Each uses only those above it.
cushrink_component(oracle/interface USES source)
cushrink_component(oracle/toolchain USES source ${CMAKE_DL_LIBS})
target_include_directories(oracle_toolchain SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
set_source_files_properties(toolchain/toolkit.cpp PROPERTIES COMPILE_DEFINITIONS
  "CUSHRINK_BUILD_NVCC=\"${CUDAToolkit_NVCC_EXECUTABLE}\"")
cushrink_component(oracle/run FOLDERS stages USES oracle_toolchain emulator)
cushrink_component(oracle/project USES oracle_run)
cushrink_component(oracle/launch FOLDERS isolate USES oracle_run oracle_interface)
cushrink_component(oracle/capture USES oracle_launch oracle_project)
cushrink_component(oracle/fault USES oracle_run oracle_interface)
cushrink_component(oracle/subjects FOLDERS compilation ptx script USES oracle_fault oracle_capture)
cushrink_component(oracle/diagnosis USES oracle_subjects)

add_subdirectory(capture/library)
add_subdirectory(launch/worker)
add_subdirectory(run/recorder)
add_dependencies(oracle_run cushrink-recorder cushrink-runtime)

add_executable(emulator-conformance conformance.cpp gpu_run.cpp)
target_link_libraries(emulator-conformance PRIVATE emulator_fixtures support CUDA::cudart_static)

add_executable(emulator-speed speed.cpp)
target_link_libraries(emulator-speed PRIVATE emulator_fixtures)

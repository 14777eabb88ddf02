# What the emulator's tests share with its benchmarks.
file(GLOB sources CONFIGURE_DEPENDS fixtures/*.cpp)
add_library(emulator_fixtures STATIC ${sources})
target_include_directories(emulator_fixtures PUBLIC fixtures)
# Not CUDA::nvrtc, which would need the driver.
target_link_libraries(emulator_fixtures PUBLIC emulator PRIVATE Boost::headers ${CUDA_nvrtc_LIBRARY})
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
target_include_directories(emulator_fixtures SYSTEM PRIVATE ${cuda_include})
target_compile_definitions(emulator_fixtures PRIVATE CUDA_INCLUDE="${cuda_include}")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cushrink-capture MODULE ${sources})
target_include_directories(cushrink-capture PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(cushrink-capture SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
# dlsym has to pass its calls on by a jump.
target_compile_options(cushrink-capture PRIVATE -O2)
target_link_libraries(cushrink-capture PRIVATE Boost::headers ${CMAKE_DL_LIBS})
# It is loaded before the application, which must still get the C++ library that it brings.
target_link_options(cushrink-capture PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--gc-sections,--no-undefined,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
cushrink_private_file(cushrink-capture)

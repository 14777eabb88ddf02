file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cushrink-runtime MODULE ${sources})
target_link_libraries(cushrink-runtime PRIVATE emulator source Boost::headers ${CMAKE_DL_LIBS})
target_include_directories(cushrink-runtime SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
# Its calls to itself must not pass through the recorder, which is loaded in front of it.
target_link_options(cushrink-runtime PRIVATE
  LINKER:-Bsymbolic,--as-needed,--no-undefined,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
cushrink_private_file(cushrink-runtime)

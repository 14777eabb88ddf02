file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cushrink-runtime MODULE ${sources})
target_link_libraries(cushrink-runtime PRIVATE emulator source Boost::headers ${CMAKE_DL_LIBS})
target_include_directories(cushrink-runtime SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

find_file(CUSHRINK_DRIVER_HEADER cuda.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED NO_CACHE)
file(STRINGS ${CUSHRINK_DRIVER_HEADER} declarations REGEX "(CUDAAPI|#define) +cu[A-Z]")
string(REGEX MATCHALL "cu[A-Z][A-Za-z0-9_]*" functions "${declarations}")
list(REMOVE_DUPLICATES functions)
list(JOIN functions ")\nREFUSED(" functions)
file(CONFIGURE OUTPUT driver_functions.inc CONTENT "REFUSED(${functions})\n")
target_include_directories(cushrink-runtime SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Its calls to itself must not pass through the recorder, which is loaded in front of it.
target_link_options(cushrink-runtime PRIVATE
  LINKER:-Bsymbolic,--as-needed,--no-undefined,-soname,libcuda.so.1,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
cushrink_private_file(cushrink-runtime)

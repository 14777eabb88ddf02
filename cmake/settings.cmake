set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# Only the emulator is bound by its own speed, and it asks for more. The rest waits for compilers.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")

# The build folder has the layout of an installation, so that the programs find each other in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CUSHRINK_PRIVATE_DIR lib/cushrink)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CUSHRINK_WERROR)
  add_compile_options(-Werror)
endif()

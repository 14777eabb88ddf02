cushrink_component(emulator FOLDERS checker instructions machine ptx USES fmt::fmt)

# Results must not depend on the host: no fused multiply and add that the PTX did not ask for.
target_compile_options(emulator PRIVATE $<$<CONFIG:Release>:-O2> -ffp-contract=off -fno-math-errno)

# The files of a folder share most of their headers, and call each other on hot paths.
set_target_properties(emulator PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(folder checker machine ptx)
  file(GLOB members ${folder}/*.cpp)
  set_source_files_properties(${members} PROPERTIES UNITY_GROUP ${folder})
endforeach()

add_subdirectory(runtime)

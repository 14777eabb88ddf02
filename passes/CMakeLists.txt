cushrink_component(passes FOLDERS text statements loops expressions declarations inlining cxx preprocessor cuda values ptx
  USES source)

# Only the PTX passes may include the emulator's reader.
file(GLOB ptx_passes CONFIGURE_DEPENDS ptx/*.cpp)
set_source_files_properties(${ptx_passes} PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/include/emulator)
target_link_libraries(passes INTERFACE $<LINK_ONLY:emulator>)

cushrink_component(program USES support)
add_subdirectory(clang)

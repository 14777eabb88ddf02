cushrink_component(source USES support)
add_subdirectory(clang)

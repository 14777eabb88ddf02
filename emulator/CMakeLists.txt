cushrink_component(emulator USES fmt::fmt)
add_subdirectory(runtime)

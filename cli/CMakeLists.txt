cushrink_component(cli USES reducer_batch CLI11::CLI11)
# Optimising CLI11 takes longer than all the command lines that it will ever parse.
set_source_files_properties(arguments.cpp options.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

add_executable(cushrink main.cpp)
target_link_libraries(cushrink PRIVATE cli)
get_property(private_files GLOBAL PROPERTY CUSHRINK_PRIVATE_FILES)
add_dependencies(cushrink ${private_files})

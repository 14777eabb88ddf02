# cushrink_component(PATH [FOLDERS sub...] [USES target...])
#
# Makes a library of the project's folder PATH and the named subfolders: oracle/run gives the target oracle_run. Its
# headers are included as "PATH/file.h" through an include folder that holds nothing else, so a target that does not
# link it cannot include them.
function(cushrink_component path)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;USES")
  string(REPLACE / _ name ${path})
  set(home ${PROJECT_SOURCE_DIR}/${path})
  set(patterns ${home}/*.cpp)
  foreach(folder IN LISTS arg_FOLDERS)
    list(APPEND patterns ${home}/${folder}/*.cpp)
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  get_filename_component(parent ${include_root}/${path} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${home} ${include_root}/${path} SYMBOLIC)
  if(sources)
    add_library(${name} STATIC ${sources})
    set(scope PUBLIC)
  else()
    add_library(${name} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(${name} ${scope} ${include_root})
  target_link_libraries(${name} ${scope} ${arg_USES})
endfunction()

# The build folder is laid out as an installation, so one search path serves both. A path that CMake pads for a later
# change has empty entries, which hide conda's libraries from the installer.
function(cushrink_finds_libraries target folder)
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH ${folder} INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
endfunction()

# Puts a worker program or a preloaded library where support/installation.h looks for it.
function(cushrink_private_file target)
  set(folder ${PROJECT_BINARY_DIR}/${CUSHRINK_PRIVATE_DIR})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder} LIBRARY_OUTPUT_DIRECTORY ${folder})
  cushrink_finds_libraries(${target} "$ORIGIN")
  install(TARGETS ${target} RUNTIME_DEPENDENCY_SET libraries
    RUNTIME DESTINATION ${CUSHRINK_PRIVATE_DIR} LIBRARY DESTINATION ${CUSHRINK_PRIVATE_DIR})
  set_property(GLOBAL APPEND PROPERTY CUSHRINK_PRIVATE_FILES ${target})
endfunction()

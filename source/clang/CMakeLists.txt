find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

# Clang's own CMake targets depend on the shared LLVM, which a relocatable package cannot carry.
set(clang_libraries
  Analysis AnalysisLifetimeSafety APINotes AST ASTMatchers Basic CodeGen Driver Edit Format Frontend Lex Options Parse
  Rewrite Sema Serialization Support ToolingCore ToolingInclusions)
list(TRANSFORM clang_libraries REPLACE ".+" "${LLVM_LIBRARY_DIR}/libclang\\0.a")
list(JOIN clang_libraries "," clang_libraries)
llvm_map_components_to_libnames(llvm_libraries
  Coverage FrontendDriver FrontendHLSL FrontendOpenMP LTO NVPTXCodeGen NVPTXDesc NVPTXInfo Option Passes Plugins
  WindowsDriver nativecodegen ${LLVM_NATIVE_ARCH}AsmParser)

# See no_polly.cpp.
set_property(TARGET LLVMExtensions PROPERTY INTERFACE_LINK_LIBRARIES LLVMSupport)

file(GLOB sources CONFIGURE_DEPENDS *.cpp flatten/*.cpp slice/*.cpp tree/*.cpp)
add_executable(cushrink-clang ${sources})
target_include_directories(cushrink-clang SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(cushrink-clang PRIVATE source "$<LINK_GROUP:RESCAN,${clang_libraries}>" ${llvm_libraries})
# Without relocations to apply, a worker starts several times faster.
target_link_options(cushrink-clang PRIVATE -no-pie -s LINKER:--as-needed,--gc-sections)
cushrink_private_file(cushrink-clang)

# Clang's headers take most of a file's time to compile and to lint, so a group of files shares one reading of them.
file(GLOB flatten_sources CONFIGURE_DEPENDS flatten/*.cpp)
file(GLOB slice_sources CONFIGURE_DEPENDS slice/*.cpp)
file(GLOB tree_sources CONFIGURE_DEPENDS tree/*.cpp)
set_source_files_properties(${flatten_sources} PROPERTIES UNITY_GROUP flatten)
set_source_files_properties(${tree_sources} PROPERTIES UNITY_GROUP tree)
set_source_files_properties(${slice_sources} emit.cpp PROPERTIES UNITY_GROUP slice)
set_target_properties(cushrink-clang PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

# Clang's own headers, but for those of processors that CUDA does not run on.
set(unwanted "/(altivec|hexagon|hvx|opencl|ppc|riscv|arm_mve|arm_sme|arm_sve|velintrin|vecintrin|__clang_hip|zos)[^/]*$")
set(headers ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/)
set(copy ${PROJECT_BINARY_DIR}/${CUSHRINK_PRIVATE_DIR}/clang)
file(COPY ${headers} DESTINATION ${copy}/include REGEX ${unwanted} EXCLUDE)
# Clang includes this in every CUDA program, and a toolkit need not have cuRAND.
file(CONFIGURE OUTPUT ${copy}/stand-ins/curand_mtgp32_kernel.h CONTENT "")
install(DIRECTORY ${copy} DESTINATION ${CUSHRINK_PRIVATE_DIR})

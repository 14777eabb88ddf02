cushrink_component(support USES fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_link_libraries(support PRIVATE TBB::tbb Boost::headers)
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS
  "CUSHRINK_VERSION=\"${PROJECT_VERSION}\";CUSHRINK_PRIVATE_DIR=\"${CUSHRINK_PRIVATE_DIR}\"")

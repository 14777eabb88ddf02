cushrink_component(support USES fmt::fmt nlohmann_json::nlohmann_json Boost::filesystem Threads::Threads)

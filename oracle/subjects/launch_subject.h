#pragma once

#include <memory>

#include "oracle/interface/subject.h"
#include "oracle/launch/identity.h"

namespace cushrink::launch {

// The reproducer of a launch carries its data, and has none of the program's host code.
Settings for_reproducer(Settings settings);

// Judges candidates in the form that harness.h describes.
std::unique_ptr<Subject> make_launch_subject(std::shared_ptr<LaunchWorkers> workers, Identity identity);

std::unique_ptr<Subject> restore_launch_subject(const Settings& settings, const nlohmann::json& identity);

}  // namespace cushrink::launch

#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "support/child.h"
#include "support/files.h"
#include "support/process.h"

namespace cushrink::testing {

// Runs the real program in a scratch folder, as a user would.
class CommandLineTest : public ::testing::Test {
 protected:
  using Words = std::vector<std::string>;

  static fs::path program();
  ProcessResult cushrink(const Words& arguments) const;
  // In the background, with its output in the file "log". It is killed with its owner.
  std::unique_ptr<Child> start(const Words& arguments) const;
  // Waits for the child, and gives its exit status.
  static int exit_status(Child& child);

  // Makes the folders on the way. A text that starts with #! becomes a program.
  void write(const fs::path& name, const std::string& text) const;
  // Empty if there is no such file.
  std::string read(const fs::path& name) const;
  nlohmann::json read_json(const fs::path& name) const;

  ScratchFolder folder_;
  std::map<std::string, std::string> environment_;

 private:
  Command command(const Words& arguments) const;
};

// A program whose kernel, `k(int* p, int n)`, has this body on line 3. It runs on 32 threads and prints p[0].
std::string program_with(const std::string& body);

}  // namespace cushrink::testing

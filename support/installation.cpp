#include "support/installation.h"

namespace cushrink {

std::string_view version() { return CUSHRINK_VERSION; }

std::filesystem::path this_program() {
  static const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
  return program;
}

std::filesystem::path private_folder() {
  std::filesystem::path folder = this_program().parent_path();
  return folder.string().ends_with("/" CUSHRINK_PRIVATE_DIR) ? folder : folder.parent_path() / CUSHRINK_PRIVATE_DIR;
}

}  // namespace cushrink

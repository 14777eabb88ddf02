#include "helpers/waiting.h"

#include <fstream>
#include <string>
#include <thread>

namespace cushrink::testing {

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

bool is_alive(int process) {
  std::ifstream file("/proc/" + std::to_string(process) + "/stat");
  std::string status;
  return std::getline(file, status) && status.find(") Z ") == std::string::npos;
}

}  // namespace cushrink::testing

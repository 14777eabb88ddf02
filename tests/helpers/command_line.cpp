#include "helpers/command_line.h"

#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "helpers/waiting.h"
#include "support/installation.h"

namespace cushrink::testing {

fs::path CommandLineTest::program() { return this_program().parent_path() / "cushrink"; }

Command CommandLineTest::command(const Words& arguments) const {
  Command command{.arguments = arguments, .folder = folder_.path(), .environment = environment_};
  command.arguments.insert(command.arguments.begin(), program());
  return command;
}

ProcessResult CommandLineTest::cushrink(const Words& arguments) const { return run(command(arguments)); }

std::unique_ptr<Child> CommandLineTest::start(const Words& arguments) const {
  Command logged = command(arguments);
  logged.arguments.insert(logged.arguments.begin(), {"sh", "-c", R"(exec "$0" "$@" >log 2>&1)"});
  write("log", "");
  return std::make_unique<Child>(logged);
}

int CommandLineTest::exit_status(Child& child) {
  EXPECT_TRUE(eventually([&] { return child.has_ended(); }));
  const int status = child.finish();
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void CommandLineTest::write(const fs::path& name, const std::string& text) const {
  fs::create_directories((folder_ / name).parent_path());
  write_file(folder_ / name, text);
  if (text.starts_with("#!")) fs::permissions(folder_ / name, fs::perms::owner_all);
}

std::string CommandLineTest::read(const fs::path& name) const {
  return fs::exists(folder_ / name) ? read_file(folder_ / name) : "";
}

nlohmann::json CommandLineTest::read_json(const fs::path& name) const { return nlohmann::json::parse(read(name)); }

std::string program_with(const std::string& body) {
  return "#include <cstdio>\n__global__ void k(int* p, int n) {\n  " + body + R"(
}
int main() {
  int *device, host[32] = {};
  cudaMalloc(&device, sizeof host);
  cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
  k<<<1, 32>>>(device, 40);
  cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
  printf("%d\n", host[0]);
}
)";
}

}  // namespace cushrink::testing

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <nlohmann/json.hpp>

#include "oracle/toolchain/settings.h"
#include "oracle/toolchain/toolkit.h"
#include "source/clang_builds.h"
#include "support/descriptor.h"
#include "support/files.h"
#include "support/process.h"

namespace cushrink {
namespace {

// The installed toolkit as conda lays it out: without cuRAND, and with a host compiler that has a folder of its own.
fs::path lay_out_as_conda(const fs::path& prefix) {
  const Toolkit& real = toolkit({});
  const fs::path target = prefix / "targets/x86_64-linux";
  for (const fs::path& folder : {prefix / "bin", prefix / "include", target / "bin", target / "include"})
    fs::create_directories(folder);
  fs::create_directory_symlink(real.root / "nvvm", target / "nvvm");
  for (const auto& entry : fs::directory_iterator(real.include_folder)) {
    const fs::path name = entry.path().filename();
    if (!name.string().starts_with("curand")) fs::create_symlink(entry.path(), target / "include" / name);
  }
  write_file(prefix / "include/of_the_host.h", "#define ANSWER 42\n");
  const fs::path nvcc = prefix / "bin/nvcc";
  // Its plan names the environment's folders.
  write_file(nvcc, fmt::format("#!/bin/sh\n{} \"$@\" 2>&1 | sed 's|/[^ \"]*/targets/[^/]*|{}|g' | tee /dev/stderr\n",
                               shell_join({real.nvcc, "-isystem", prefix / "include"}), target.string()));
  fs::permissions(nvcc, fs::perms::owner_exec, fs::perm_options::add);
  return nvcc;
}

TEST(Toolkit, LetsClangReadTheHeadersOfACondaEnvironment) {
  const ScratchFolder prefix;
  const std::optional<std::string> ptx = compile_sanitized(R"(#include <of_the_host.h>
#include <vector>
__global__ void k(int *p) { *p += ANSWER + __popc(*p); })",
                                                           "a.cu", toolkit(lay_out_as_conda(prefix.path())).dialect());
  EXPECT_THAT(ptx, ::testing::Optional(::testing::HasSubstr("__ubsan_handle_add_overflow")));
}

TEST(Settings, KeepWhatAPipeGaveForEveryRunAndForResuming) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const Descriptor source(ends[0]);
  const std::string bytes("a\0\xff\n", 4);
  ASSERT_EQ(::write(Descriptor(ends[1]).get(), bytes.data(), bytes.size()), 4);
  const Settings settings =
      resolve({.device = DeviceChoice::emulator, .standard_input = "/dev/fd/" + std::to_string(ends[0])});
  const Settings stored = resolve(nlohmann::json::parse(nlohmann::json(settings).dump()).get<Settings>());
  ASSERT_TRUE(stored.piped_input);
  EXPECT_EQ(*stored.piped_input, bytes);
}

}  // namespace
}  // namespace cushrink

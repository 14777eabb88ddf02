#include "oracle/toolchain/nvcc_options.h"

#include <gmock/gmock.h>

#include "oracle/toolchain/toolkit.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace cushrink {
namespace {

using ::testing::ElementsAre;

TEST(NvccOptions, AreNamedAsNvccNamesThem) {
  const std::string help = run({.arguments = {toolkit({}).nvcc, "--help"}}).out;
  int compared = 0;
  for (const std::string_view line : lines_of(help)) {
    const auto option = std::ranges::find(nvcc_options(), line.substr(0, line.find(' ')), &NvccOption::name);
    if (option == nvcc_options().end()) continue;
    EXPECT_THAT(line, ::testing::HasSubstr("(" + std::string(option->short_name) + ")"));
    EXPECT_EQ(contains_any(line, {",..."}), option->takes == NvccOption::Takes::list ||
                                                option->takes == NvccOption::Takes::paths ||
                                                option->name == "--generate-code")
        << line;
    ++compared;
  }
  EXPECT_GT(compared, 70);
}

TEST(NvccOptions, HaveOneCanonicalSpelling) {
  EXPECT_THAT(
      canonical_flags(shell_split(R"(-ftz true -restrict -DA=4,B=2 '-DC=f(1\,2)' -O3 -odir x -ox -lineinfo -lm
                                             '-I"/a,b",c' -Xcompiler -DH -fPIC a.o -std)")),
      ElementsAre("--ftz=true", "--restrict", "--define-macro=A=4", "--define-macro=B=2", R"(--define-macro=C=f(1\,2))",
                  "--optimize=3", "--output-directory=x", "--output-file=x", "--generate-line-info", "--library=m",
                  R"(--include-path="/a,b")", "--include-path=c", "--compiler-options=-DH", "-fPIC", "a.o", "-std"));
}

TEST(NvccOptions, AreFoundAndRemovedInAnySpelling) {
  const std::vector<std::string> flags = shell_split("-ftz true -Xptxas -O1,-v -Xcompiler -G --fmad=false -fmad true");
  EXPECT_TRUE(has_flag(flags, {"--ftz=true"}));
  EXPECT_FALSE(has_flag(flags, {"--ftz=false", "--device-debug"}));
  EXPECT_EQ(flag_value(flags, "--fmad"), "true");
  EXPECT_THAT(without_flags(flags, {"--ftz=true", "--fmad", "--ptxas-options=-O1"}),
              ElementsAre("--ptxas-options=-v", "-Xcompiler", "-G"));
}

TEST(NvccOptions, ComeFromNestedFiles) {
  const ScratchFolder folder;
  write_file(folder / "a", "-DA -optf b");
  write_file(folder / "b", "\"-DB=x y\"");
  write_file(folder / "loop", "--options-file=loop");
  EXPECT_THAT(with_option_files({"--options-file=a,b", "-G"}, folder.path()),
              ElementsAre("-DA", "-DB=x y", "-DB=x y", "-G"));
  EXPECT_THROW(with_option_files({"-optf", "loop"}, folder.path()), UsageError);
  EXPECT_THROW(with_option_files({"-optf", "absent"}, folder.path()), UsageError);
}

TEST(NvccOptions, GiveTheArchitectureThatRunsOnTheGpu) {
  const auto chosen = [](const std::string& flags, std::string_view gpu) {
    return architecture_for_gpu(named_architectures(shell_split(flags)), gpu).value_or("none");
  };
  const std::string list =
      "-gencode arch=compute_80,code=sm_80 -gencode=arch=compute_90a,code=sm_90a "
      "--generate-code=arch=compute_100,code=[sm_100,compute_100]";
  EXPECT_EQ(chosen(list, "sm_86"), "sm_80");
  EXPECT_EQ(chosen(list, "sm_90"), "sm_90a");
  EXPECT_EQ(chosen(list, "sm_120"), "sm_100");
  EXPECT_EQ(chosen(list, "sm_75"), "sm_80");
  EXPECT_EQ(chosen("-arch=compute_80 -code=sm_80,sm_86", "sm_89"), "sm_86");
  EXPECT_EQ(chosen("-arch sm_75", "sm_90"), "sm_75");
  EXPECT_EQ(chosen("-arch=native", "sm_90"), "none");
}

}  // namespace
}  // namespace cushrink

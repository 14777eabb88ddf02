#include "oracle/run/user_names.h"

#include <gmock/gmock.h>

#include "support/files.h"

namespace cushrink {
namespace {

TEST(UserNames, ReplaceOurFileAndItsLinesButNoOther) {
  const Source source =
      Source::join(std::vector{Source("#define A\n"), Source("a\nb\n", "lib.h"), Source("c\n", "app.cu")});
  const auto shown = [&](const std::string& text) { return with_user_names(text, "program.cu", source); };
  EXPECT_EQ(shown("program.cu(3): error\nprogram.cu:4:7: at program.cu, line 2"),
            "lib.h(2): error\napp.cu:1:7: at lib.h, line 1");
  EXPECT_EQ(shown("1 error in \"program.cu\"."), "1 error in \"app.cu\".");
  EXPECT_EQ(shown("in " + (ScratchFolder() / "program.cu:4").string()), "in app.cu:1");
  for (const char* other : {"my_program.cu:4", "program.cuh:4", "/src/program.cu:4", "program.cu:1"})
    EXPECT_EQ(shown(other), other);
}

}  // namespace
}  // namespace cushrink

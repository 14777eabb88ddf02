#include "oracle/project/input.h"

#include <gmock/gmock.h>

#include <set>

#include "helpers/programs.h"
#include "oracle/run/examination.h"
#include "oracle/run/executable.h"
#include "support/errors.h"
#include "support/files.h"

namespace cushrink {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Project : public ::testing::Test {
 protected:
  Project() { settings_.working_folder = folder_; }

  void write(const fs::path& name, std::string_view text) {
    fs::create_directories((folder_ / name).parent_path());
    write_file(folder_ / name, text);
  }
  Input load(const std::vector<fs::path>& paths) { return load_input(paths, settings_); }
  std::set<fs::path> files() const { return {fs::recursive_directory_iterator(scratch_.path()), {}}; }

  ScratchFolder scratch_;
  fs::path folder_ = scratch_ / "my project";
  Settings settings_ = testing::on_emulator();
};

Origin origin_of(const Source& source, std::string_view text) { return source.origin_at(source.text().find(text)); }

TEST_F(Project, InlinesEachLocalHeaderOnce) {
  write("app.cu", "#include <cstdio>\n#include \"a.h\"\n#include <b.h>\n#include \"a.h\"\nint main() {}\n");
  write("a.h", "\xEF\xBB\xBF#pragma once\r\n#include <b.h>\r\nint a;");
  write("include/b.h", "#ifndef B\n#define B\nint b;\n#endif\n");
  settings_.common_flags = {"-Iinclude"};
  const Input input = load({"app.cu"});
  EXPECT_EQ(input.source.text(), "#include <cstdio>\n#ifndef B\n#define B\nint b;\n#endif\nint a;\nint main() {}\n");
  EXPECT_EQ(origin_of(input.source, "int b"), (Origin{"include/b.h", 3}));
  EXPECT_EQ(origin_of(input.source, "int main"), (Origin{"app.cu", 5}));
  EXPECT_EQ(input.originals.size(), 3);
}

TEST_F(Project, LeavesAHeaderUnderAConditionToThePreprocessor) {
  write("app.cu", "#if X\n#include \"a.h\"\n#endif\n#include \"a.h\"\n");
  write("a.h", "#pragma once\nint a;\n");
  const std::string once = "#ifndef INCLUDED_ONCE_0\n#define INCLUDED_ONCE_0\nint a;\n#endif\n";
  EXPECT_EQ(load({"app.cu"}).source.text(), "#if X\n" + once + "#endif\n" + once);
}

TEST_F(Project, KeepsEachFilesOwnNamesApart) {
  write("main.cpp",
        "struct P { int x; };\nconst int N = 2;\nint f(int) { return N; }\nint main() { return f(SIZE); }\n");
  write("k.cu",
        "#define SIZE 4\nstruct P { int x; };\nnamespace { constexpr int N = 1; }\nstatic int f(int) { return N; }\n");
  EXPECT_EQ(
      load({"main.cpp", "k.cu"}).source.text(),
      "#define SIZE 4\nstruct P { int x; };\nnamespace { constexpr int N = 1; }\nstatic int f_in_file1(int) { return "
      "N; }\n"
      "#undef SIZE\n\nconst int N_in_file2 = 2;\nint f(int) { return N_in_file2; }\nint main() { return f(SIZE); }\n");
}

TEST_F(Project, NamesWhatIsWrongWithTheInput) {
  write("a.cu", "int main() {}\n");
  write("b.cu", "int main() {}\n");
  write("compile_commands.json", "[{");
  write("empty/notes.txt", "");
  const auto refusal = [](const char* text) { return ThrowsMessage<UsageError>(HasSubstr(text)); };
  EXPECT_THAT([&] { load({"c.cu"}); }, refusal("cannot read c.cu"));
  EXPECT_THAT([&] { load({"a.cu", "b.cu"}); }, refusal("both define main"));
  EXPECT_THAT([&] { load({"compile_commands.json"}); }, refusal("is not a compilation database"));
  EXPECT_THAT([&] { load({"empty"}); }, refusal("has no CMakeLists.txt"));
}

TEST_F(Project, TakesOneProgramFromACompilationDatabase) {
  write("one.cu", "int main() { return A; }\n");
  write("two.cu", "int main() {}\n");
  write("lib.cu", "int lib;\n");
  write("flags.rsp", "-DA=7");
  write("compile_commands.json", R"([
    {"directory": ".", "file": "one.cu", "command": "nvcc --options-file flags.rsp -DNDEBUG -O3 -std=c++20 -dc one.cu"},
    {"directory": ".", "file": "two.cu", "arguments": ["nvcc", "-c", "two.cu"]},
    {"directory": ".", "file": "lib.cu", "arguments": ["nvcc", "-Werror", "all-warnings", "--use_fast_math", "-c", "lib.cu"]}])");
  EXPECT_THAT([&] { load({"compile_commands.json"}); }, ThrowsMessage<UsageError>(HasSubstr("one, two")));
  settings_.target = "one";
  const Input input = load({"compile_commands.json"});
  EXPECT_EQ(input.source.text(), "int lib;\n#define A 7\nint main() { return A; }\n");
  EXPECT_THAT(input.settings.common_flags, ElementsAre("-std=c++20", "-rdc=true", "--use_fast_math"));
  EXPECT_THAT(input.settings.release.flags, ElementsAre("-O3", "-DNDEBUG"));
  EXPECT_THAT(input.settings.debug.flags, ElementsAre("-g", "-G", "-O0"));
}

TEST_F(Project, ReadsACMakeTargetWithItsLibrariesAndWritesNothingThere) {
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(p CXX)
configure_file(config.in ${CMAKE_SOURCE_DIR}/config.h)
add_library(core core.cpp)
target_include_directories(core PUBLIC ../common)
add_executable(app app.cpp)
add_executable(other app.cpp)
target_compile_definitions(app PRIVATE LEVEL=2 $<$<CONFIG:Debug>:TRACE>)
target_link_libraries(app core z)
)");
  write("config.in", "int @PROJECT_NAME@;\n");
  write("../common/shared.h", "#pragma once\nint core();\n");
  write("core.cpp", "#include <shared.h>\nint core() { return 0; }\n");
  write("app.cpp", "#include \"config.h\"\n#include <shared.h>\nint main() {}\n");
  const std::set<fs::path> before = files();
  settings_.target = "app";
  const Input input = load({"."});
  EXPECT_EQ(input.source.text(), "int core();\nint core() { return 0; }\n#define LEVEL 2\nint p;\nint main() {}\n");
  EXPECT_EQ(origin_of(input.source, "int core();"), (Origin{"../common/shared.h", 2}));
  EXPECT_THAT(input.settings.debug.flags, Contains("-DTRACE"));
  EXPECT_THAT(input.settings.common_flags, ElementsAre("-lz"));
  EXPECT_EQ(files(), before);
}

TEST_F(Project, LearnsBothBuildsFromTheirCommandsAndRunsThemItsWay) {
  write("build.sh",
        "mkdir -p bin && c++ $1 -c part.cpp && ar rcs libpart.a part.o && c++ $1 main.cpp -L. -lpart -o bin/app\n");
  write("part.cpp", "int part() { return MODE; }\n");
  write("main.cpp",
        "extern \"C\" int printf(const char*, ...);\nint part();\nint main(int, char** v) { printf(\"%s %d\", v[1], "
        "part()); }\n");
  write("run.sh", "#!/bin/sh\nbin/app \"$(cat word.txt)\"\n");
  write("word.txt", "mode");
  fs::permissions(folder_ / "run.sh", fs::perms::owner_all);
  const std::set<fs::path> before = files();
  settings_.debug.command = "sh build.sh '-g -DMODE=1'";
  settings_.release.command = "sh build.sh '-O2 -DMODE=2'";
  settings_.run_command = "./run.sh";
  const Input input = load({});
  EXPECT_THAT(input.settings.debug.flags, ElementsAre("-g", "-DMODE=1"));
  EXPECT_THAT(input.settings.release.flags, ElementsAre("-O2", "-DMODE=2"));
  const Examination examination = examine(input.source, input.settings);
  EXPECT_EQ(examination.debug.output, "mode 1\n");
  EXPECT_EQ(examination.release.output, "mode 2\n");
  EXPECT_EQ(files(), before);
}

TEST_F(Project, ReadsEverySpellingOfABuildsFlags) {
  write("main.cu", "int main() {}\n");
  write("flags.rsp", "-DBIAS=100 -restrict");
  write("compile_commands.json", R"([{"directory": ".", "file": "main.cu", "arguments": ["nvcc", "-DW=4,F(a\\,b)=a",
    "--options-file=flags.rsp", "-ftz", "true", "-odir", "out", "-dlto", "-std=c++23", "-Xptxas", "-O1",
    "-gencode", "arch=compute_80,code=sm_80", "--generate-code=arch=compute_90a,code=[sm_90a]", "-c", "main.cu"]}])");
  const Input input = load({"compile_commands.json"});
  EXPECT_EQ(input.source.text(), "#define W 4\n#define F(a,b) a\n#define BIAS 100\nint main() {}\n");
  EXPECT_THAT(nvcc_flags(input.settings, Side::release),
              ElementsAre("-O3", "--restrict", "-ftz=true", "-dlto", "-std=c++20", "-Xptxas=-O1", "-arch=sm_90a"));
  EXPECT_THAT(nvcc_flags(input.settings, Side::debug), ::testing::Not(Contains("-dlto")));
}

TEST_F(Project, BuildsAHeaderThatIncludesItselfInAFolderWithAComma) {
  settings_.working_folder = folder_ = scratch_ / "a,b";
  write("app.cu", "#include <twice.h>\n#include <one.h>\nint main() { return twice(ONE) + twice(1.f) + twice(1.); }\n");
  write("system/one.h", "#define ONE 1\n");
  write("include/twice.h", R"(#if !defined(T)
#define T int
#include "twice.h"
#undef T
#define T float
#define AGAIN
#include "twice.h"
#else
T twice(T x) { return x + x + sizeof(T) / 8; }
#ifdef AGAIN
#undef AGAIN
#undef T
#define T double
#include "twice.h"
#endif
#endif
)");
  settings_.common_flags = {"-Iinclude", "-isystem", folder_ / "system"};
  const Input input = load({"app.cu"});
  const Executable built = build_executable(input.source, input.settings, Side::release, Seconds(300));
  ASSERT_TRUE(built.compiled()) << built.compiler.err;
  EXPECT_EQ(run({.arguments = {built.program}}).code, 7);
}

}  // namespace
}  // namespace cushrink

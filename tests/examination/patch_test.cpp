#include "oracle/project/patch.h"

#include <gmock/gmock.h>

#include <map>

#include "helpers/programs.h"
#include "oracle/project/input.h"
#include "support/files.h"
#include "support/process.h"

namespace cushrink {
namespace {

using Files = std::map<fs::path, std::string>;

class Patches : public ::testing::Test {
 protected:
  void write_all(const Files& files) const {
    for (const auto& [name, bytes] : files) {
      fs::create_directories((folder_ / name).parent_path());
      write_file(folder_ / name, bytes);
    }
  }

  void load(const Files& files, const std::vector<fs::path>& inputs) {
    write_all(files_ = files);
    Settings settings = testing::on_emulator();
    settings.working_folder = folder_.path();
    input_ = load_input(inputs, settings);
  }

  Range range_of(std::string_view text) const {
    const std::size_t at = input_.source.text().find(text);
    EXPECT_NE(at, std::string::npos) << input_.source.text();
    return {static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(at + text.size())};
  }

  Patch patch_of(const Edit& edit) const {
    return patch_between(input_.source, input_.source.apply(edit), input_.settings.project_folder);
  }

  void expect_gives(const Edit& edit, Files changed) const {
    const Patch patch = patch_of(edit);
    write_file(folder_ / "fix.patch", patch.text);
    changed.insert(files_.begin(), files_.end());
    for (const char* tool : {"patch -p1 -F0", "git apply"}) {
      const ProcessResult applied =
          run({.arguments = shell_split(tool), .folder = patch.folder, .input = folder_ / "fix.patch"});
      EXPECT_TRUE(applied.succeeded()) << applied.out << applied.err << patch.text;
      for (const auto& [name, bytes] : changed) EXPECT_EQ(read_file(folder_ / name), bytes) << tool;
      write_all(files_);
    }
  }

  ScratchFolder folder_;
  Files files_;
  Input input_;
};

TEST_F(Patches, KeepLineEndsAndEncoding) {
  load({{"a b.cu", "\xEF\xBB\xBFint a;\r\nint b; // caf\xE9\nint c;\r\nint d;"}}, {"a b.cu"});
  expect_gives(Edit::insert(0, "int z;\n") + Edit::replace(range_of("int d;"), "int e;\nint f;"),
               {{"a b.cu", "\xEF\xBB\xBFint z;\r\nint a;\r\nint b; // caf\xE9\nint c;\r\nint e;\r\nint f;"}});
  expect_gives(Edit::remove(range_of("int c;\n")), {{"a b.cu", "\xEF\xBB\xBFint a;\r\nint b; // caf\xE9\nint d;"}});
}

TEST_F(Patches, ReachAHeaderInAnotherFolder) {
  load({{"src/main.cu", "int a;\n#include \"../include/b.h\"\nint c;\n"}, {"include/b.h", "#pragma once\nint b;"}},
       {"src/main.cu"});
  expect_gives(Edit::insert(range_of("int b;").end, "\nint d;"), {{"include/b.h", "#pragma once\nint b;\nint d;"}});
  expect_gives(Edit::insert(range_of("int c;").begin, "int b;\n"),
               {{"src/main.cu", "int a;\n#include \"../include/b.h\"\nint b;\nint c;\n"}});
  expect_gives(Edit::insert(0, "#define T long\n") + Edit::replace(range_of("int b"), "T b"),
               {{"include/b.h", "#pragma once\n#define T long\nT b;"}});
  EXPECT_EQ(patch_of(Edit::remove(range_of("int b;"))).folder, fs::canonical(folder_.path()));
  EXPECT_EQ(patch_of(Edit::remove(range_of("int c;"))).folder, fs::canonical(folder_ / "src"));
}

TEST_F(Patches, UseTheNamesThatTheJoinerChanged) {
  load({{"a.cu", "static int N = 1;\n"},
        {"b.cu", "static int N = 2, M_in_file2;\nint f() { return N + M_in_file2; }\n"}},
       {"a.cu", "b.cu"});
  expect_gives(Edit::insert(range_of("return").begin, Snippet(range_of("N_in_file2")) + "++; "),
               {{"b.cu", "static int N = 2, M_in_file2;\nint f() { N++; return N + M_in_file2; }\n"}});
}

TEST_F(Patches, AreNotMadeForAFileThatHasChanged) {
  load({{"a.cu", "int a;\n"}}, {"a.cu"});
  write_file(folder_ / "a.cu", "int b;\n");
  EXPECT_EQ(patch_of(Edit::replace(range_of("int"), "long")).text, "");
}

}  // namespace
}  // namespace cushrink

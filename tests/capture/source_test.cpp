#include <gmock/gmock.h>

#include "capture/fixtures.h"
#include "oracle/capture/cut_out.h"
#include "oracle/capture/nvrtc_origins.h"
#include "oracle/capture/recording.h"
#include "support/wire.h"

namespace cushrink::testing {
namespace {

using namespace capture;
using ::testing::HasSubstr;
using ::testing::Not;

class KernelSource : public ::testing::Test {
 protected:
  // `library.h` is a header of a library, outside the project.
  std::string cut(const std::string& kernel, const std::string& library, const std::string& unit) const {
    fs::create_directory(folder_ / "include");
    write_file(folder_ / "include/library.h", library);
    write_file(folder_ / "unit.cu", "#include <library.h>\n" + unit);
    const auto text =
        cut_out(kernel, {{.file = folder_ / "unit.cu", .system_folders = {folder_ / "include"}}}, settings_);
    return text ? text->source.text() : "nothing";
  }

  ScratchFolder folder_;
  Settings settings_ =
      resolve({.device = DeviceChoice::emulator, .working_folder = folder_.path(), .project_folder = folder_.path()});
};

TEST_F(KernelSource, DoesWithoutALibraryThatOnlyTheHostUses) {
  const std::string text = cut("_Z1kIfEvPT_", "#error too slow to read\n",
                               "template <class T> __global__ void k(T *p) { *p = 1; }\n"
                               "void start(Tensor t) { DISPATCH(t, k<scalar><<<1, 1>>>(t.data<scalar>())); }\n");
  EXPECT_THAT(text, HasSubstr("*p = 1"));
  EXPECT_THAT(text, Not(HasSubstr("library.h")));
}

TEST_F(KernelSource, InlinesWhatTheKernelUsesOfALibrary) {
  const std::string text =
      cut("_Z1kPi", "__device__ inline int used() { return 3; }\ninline int unused() { return 4; }\n",
          "__global__ void k(int *p) { *p = used(); }\n");
  EXPECT_THAT(text, HasSubstr("return 3"));
  EXPECT_THAT(text, Not(HasSubstr("return 4")));
}

TEST_F(KernelSource, FollowsAMacroOfTheLibraryThatTheKernelOnlyTests) {
  EXPECT_THAT(cut("_Z1kPi", "#define FAST 1\n", "__global__ void k(int *p) {\n#ifdef FAST\n*p = 1;\n#endif\n}\n"),
              ::testing::AllOf(HasSubstr("*p = 1;"), Not(HasSubstr("#ifdef"))));
}

TEST_F(KernelSource, TracesAStringToItsLinesOfPython) {
  write_file(folder_ / "other.py", "s = '__global__ void other() {}'\n");
  write_file(folder_ / "test.py",
             "import cupy\r\n\r\nk = R('''__global__ void k(int *p) {\r\n  *p = 1;\r\n}''', 'k')\r\n");
  const std::string given = "#define N 4\n__global__ void k(int *p) {\n  *p = 1;\n}\n";
  Source text(given, "nvrtc-program.cu");
  const Originals files = read_own_files(folder_.path());
  ASSERT_NE(trace_to_file(text, files), nullptr);
  EXPECT_EQ(text.text(), given);
  EXPECT_EQ(text.origin_at(0), (Origin{"nvrtc-program.cu", 1}));
  EXPECT_EQ(text.origin_at(given.find("*p =")), (Origin{"test.py", 4}));
}

Orders orders_for(Recording& recording, const Sighting& sighting) {
  return wire::decode<Orders>(recording.answer(sighting, 1));
}

TEST_F(KernelSource, IsFoundThroughTheCompilationDatabaseNearItsBinary) {
  fs::create_directories(folder_ / "out/lib");
  write_file(folder_ / "out/a.o", std::string("\1_Z1kPi\0", 8));
  write_file(folder_ / "out/compile_commands.json",
             fmt::format(R"([{{"directory": "{}", "file": "../a.cu", "command": "ccache nvcc -c ../a.cu -o a.o"}}])",
                         (folder_ / "out").string()));
  Recording recording(settings_);
  EXPECT_FALSE(orders_for(recording, {"sgemm", {.binary = "/usr/lib/libcublas.so"}}).kernel);
  EXPECT_TRUE(orders_for(recording, {"_Z1kPi", {.binary = folder_ / "out/lib/liba.so"}}).record);
  EXPECT_EQ(recording.kernels().at(0).provenance->unit->file, folder_ / "a.cu");
  EXPECT_THAT(recording.notes(), ::testing::ElementsAre(HasSubstr("no source or PTX at hand: sgemm")));
}

TEST_F(KernelSource, AsksAgainForALaunchThatCrashedUnrecorded) {
  Recording recording(settings_);
  const Sighting sighting{"k", {.ptx = ptx_with("")}};
  orders_for(recording, sighting);
  recording.answer(Snapshot{.number = 1}, 1);
  recording.answer(Crash{.number = 5, .error = 700}, 1);
  ASSERT_TRUE(recording.want_crashed_launches());
  const Orders orders = orders_for(recording, sighting);
  EXPECT_FALSE(orders.record);
  EXPECT_EQ(orders.wanted_launch, 5);
}

}  // namespace
}  // namespace cushrink::testing

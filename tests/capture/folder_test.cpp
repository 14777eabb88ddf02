#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "capture/fixtures.h"
#include "oracle/capture/capture_folder.h"
#include "oracle/capture/flags.h"
#include "oracle/capture/launch_file.h"
#include "oracle/capture/touched_memory.h"
#include "support/errors.h"

namespace cushrink::testing {
namespace {

using namespace capture;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class CaptureFolder : public ::testing::Test {
 protected:
  void SetUp() override { write_capture(capture_of(ptx_with(""), launch_on(7)), folder_.path()); }

  void expect_refusal(const std::string& reason) const {
    EXPECT_THAT([&] { read_capture(folder_.path()); }, ThrowsMessage<UsageError>(HasSubstr(reason)));
  }

  ScratchFolder folder_;
};

TEST_F(CaptureFolder, GivesBackWhatWasWritten) {
  const Capture read = read_capture(folder_.path());
  ASSERT_EQ(read.kernels.size(), 1);
  EXPECT_TRUE(read.failed);
  EXPECT_EQ(read.kernels[0].text().source.text(), ptx_with(""));
  EXPECT_EQ(stored_launch(read.kernels[0].launches.at(0).load()), stored_launch(launch_on(7)));
}

TEST_F(CaptureFolder, RefusesAnyFileThatIsCutShortOrMissing) {
  for (const char* name : {"capture.json", "kernel-0.cbor", "kernel-0-launch-0.cbor"}) {
    const std::string whole = read_file(folder_ / name);
    write_file(folder_ / name, whole.substr(0, whole.size() / 2));
    expect_refusal(std::string("damaged at ") + (folder_ / name).string());
    fs::remove(folder_ / name);
    EXPECT_TRUE(is_capture_folder(folder_.path()));
    expect_refusal("it is missing");
    write_file(folder_ / name, whole);
  }
}

TEST_F(CaptureFolder, RefusesAChangedByte) {
  std::string bytes = read_file(folder_ / "kernel-0-launch-0.cbor");
  bytes[bytes.size() / 2] ^= 1;
  write_file(folder_ / "kernel-0-launch-0.cbor", bytes);
  expect_refusal("checksum");
}

TEST_F(CaptureFolder, NamesTheReleaseThatReadsALaterFormat) {
  write_file(folder_ / "capture.json", R"({"format": 2, "cushrink": "9.0"})");
  expect_refusal("Use cushrink 9.0");
}

TEST_F(CaptureFolder, IsReplacedOnlyByForceAndKeepsOtherFiles) {
  write_file(folder_ / "notes.txt", "mine");
  EXPECT_THROW(clear_capture_folder(folder_.path(), false), UsageError);
  clear_capture_folder(folder_.path(), true);
  EXPECT_FALSE(is_capture_folder(folder_.path()));
  EXPECT_TRUE(fs::exists(folder_ / "notes.txt"));
}

TEST(LaunchFile, TakesNoRoomForZeros) {
  const ScratchFolder folder;
  Launch launch = launch_on(7);
  launch.buffers[1].bytes.resize(3'000'001);
  launch.buffers[1].bytes.back() = std::byte{9};
  save_launch(folder / "launch", launch);
  EXPECT_LT(fs::file_size(folder / "launch"), 2000);
  EXPECT_EQ(load_launch(folder / "launch").buffers[1].bytes, launch.buffers[1].bytes);
}

TEST(KernelFlags, KeepWhatChangesTheCodeAndNothingThatNamesAFile) {
  EXPECT_THAT(kernel_flags(shell_split("-G -ftz true -ccbin /bin/cc -Ia -Xptxas -v,-O2 -Xcompiler -fPIC -std=c++20")),
              ElementsAre("-ftz=true", "-std=c++20", "-Xptxas=-O2"));
  EXPECT_THAT(ptxas_code_flags(shell_split("-lineinfo -v --opt-level 2 --fmad=false --gpu-name=sm_90a k.ptx -o k.o")),
              ElementsAre("--opt-level=2", "--fmad=false"));
}

// Both arguments lie in one pool of 8 MiB.
Launch trimmed(const std::string& body) {
  Launch launch = launch_on(7);
  launch.buffers = {{device_base, std::vector(8 << 20, std::byte{1})}};
  launch.parameters = {pointer_to(1 << 20), pointer_to(4 << 20)};
  launch::LaunchWorkers workers(resolve({.device = DeviceChoice::emulator}));
  return with_touched_memory(launch, ptx_with(body), workers);
}

TEST(TouchedMemory, LeavesOfAPoolOnlyTheArraysInUse) {
  const Launch launch = trimmed("ld.global.u32 %r1, [%in]; st.global.u32 [%out+256], %r1;");
  ASSERT_EQ(launch.buffers.size(), 2);
  EXPECT_EQ(launch.buffers[0].address, device_base + (1 << 20));
  EXPECT_EQ(launch.buffers[0].bytes.size(), 256);
  EXPECT_EQ(launch.buffers[1].bytes.size(), 512);
}

TEST(TouchedMemory, KeepsAPoolInOnePieceIfAnAccessLiesBeforeItsPointer) {
  const Launch launch = trimmed("ld.global.u32 %r1, [%in+-1024]; st.global.u32 [%out], %r1;");
  ASSERT_EQ(launch.buffers.size(), 1);
  EXPECT_EQ(launch.buffers[0].bytes.size(), (4 << 20) + 256);
}

}  // namespace
}  // namespace cushrink::testing

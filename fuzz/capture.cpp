// The input is one sealed file of a capture, which is read as a kernel and as a launch.
#include <nlohmann/json.hpp>

#include "fuzz.h"
#include "oracle/capture/capture_folder.h"
#include "oracle/capture/launch_file.h"
#include "oracle/capture/sealed_file.h"
#include "resealed.h"
#include "support/errors.h"

namespace cushrink::fuzz {
namespace {

constexpr const char* index = R"({"format": 1, "command": "", "output": "", "ending": "", "failed": false, "gpu": "",
  "notes": [], "kernels": [{"symbol": "k", "launches": []}]})";

// A few bytes may rightly stand for gigabytes of zeros, which libFuzzer would take for a fault.
bool has_large_buffer(nlohmann::json record) {
  return std::ranges::any_of(record["buffers"], [](const nlohmann::json& buffer) {
    return buffer.contains("size") && buffer["size"] > 1 << 20 && buffer["size"] <= 1LL << 34;
  });
}

template <typename Reader>
void allow_refusal(const Reader& reader) {
  try {
    reader();
  } catch (const UsageError&) {
    return;
  }
}

}  // namespace

void read(std::string_view bytes) {
  static const ScratchFolder folder;
  const fs::path file = folder / "kernel-0.cbor";
  write_file(folder / "capture.json", index);
  write_file(file, resealed(bytes));
  allow_refusal([&] {
    const Source source = capture::read_capture(folder.path()).kernels.at(0).text().source;
    source.origins({0, static_cast<std::uint32_t>(source.text().size())});
  });
  allow_refusal([&] {
    if (has_large_buffer(capture::read_sealed(file))) return;
    const nlohmann::json stored = capture::stored_launch(capture::load_launch(file));
    expect(capture::stored_launch(capture::restored_launch(stored)) == stored);
  });
}

}  // namespace cushrink::fuzz

#pragma once

#include <elf.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "emulator/finding.h"

// How the library in a watched process talks to cushrink. Each message has a connection of its own, so that threads and
// forks share nothing, and the process waits for the answer. Values travel as in support/wire.h.
namespace cushrink::capture {

inline constexpr const char* socket_variable = "CUSHRINK_CAPTURE";  // An abstract socket's name.
// The process id of the nvcc that a tool runs under. nvcc's is written over the zeros, in place.
inline constexpr const char* nvcc_variable = "CUSHRINK_CAPTURE_NVCC";
inline constexpr const char* no_nvcc = "0000000000";
inline constexpr const char* cupti_variable = "CUSHRINK_CUPTI";  // The toolkit's library.

// nvcc has started, or ptxas is about to exit while its input and output are still there.
struct ToolRun {
  std::string program;
  std::string folder;
  std::vector<std::string> words;
  int nvcc_process = 0;  // Its own, that of the nvcc that started it, or 0.
};

struct NvrtcRun {
  std::string name;
  std::string text;
  std::map<std::string, std::string> headers;
  std::string folder;
  std::vector<std::string> options;
  std::string ptx;
  std::uint64_t image = 0;  // The image_identity of its cubin.
};

// What the driver was given to load.
struct Image {
  std::uint64_t identity = 0;
  std::string ptx;     // If it was PTX.
  std::string binary;  // The program or the library that it is a part of, or the file that it was read from.
};

// A process is about to launch a kernel for the first time. The answer is its Orders.
struct Sighting {
  std::string kernel;
  Image image;
};

// Runs in the place of a kernel.
struct Replacement {
  std::vector<std::byte> cubin;
  std::string kernel;
  std::map<std::string, std::string> variables;  // The replacement's name for each of the original's.
};

struct Orders {
  std::optional<std::size_t> kernel;  // Its number in later messages. With none, it is not watched.
  bool record = false;
  std::vector<std::string> variables;  // Names that its module's variables may have.
  std::uint64_t wanted_launch = 0;     // To record whatever else is, counted from 1.
  std::optional<Replacement> replacement;
};

struct Configuration {
  emulator::Dim3 grid;
  emulator::Dim3 block;
  emulator::Dim3 cluster;
  std::size_t dynamic_shared_bytes = 0;
  std::size_t stack_limit = 1024;
  bool cooperative = false;
};

struct Region {
  std::uint64_t address = 0;
  std::vector<std::byte> bytes;
  std::string variable;
};

// A launch, and the memory that it can reach, before it runs. The answer is whether more of this kernel's are wanted.
struct Snapshot {
  std::size_t kernel = 0;
  std::uint64_t number = 0;  // Among this process's launches of the kernel, from 1.
  Configuration configuration;
  std::vector<std::vector<std::byte>> parameters;
  std::vector<Region> regions;
  bool clipped = false;  // It can reach more than this.
};

// A launch ended with an error of CUDA's.
struct Crash {
  std::size_t kernel = 0;
  std::uint64_t number = 0;
  int error = 0;
};

// Something that the user should hear, as a sentence.
struct Trouble {
  std::string text;
};

using Message = std::variant<ToolRun, NvrtcRun, Sighting, Snapshot, Crash, Trouble>;

// Tells a compiler's output again when it is loaded, though the driver is told no size. 0 for an unknown format.
inline std::uint64_t image_identity(const char* image, std::size_t at_most = SIZE_MAX) {
  constexpr std::string_view fat_magic = "\x50\xed\x55\xba";
  const std::string_view start(image, strnlen(image, std::min<std::size_t>(at_most, 4)));
  std::size_t size = 0;
  if (start == ELFMAG && at_most >= sizeof(Elf64_Ehdr)) {
    Elf64_Ehdr header;
    std::memcpy(&header, image, sizeof header);
    size = header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize;
  } else if (start == fat_magic && at_most >= 16) {
    std::memcpy(&size, image + 8, sizeof size);
  }
  return size == 0 || size > at_most ? 0 : std::hash<std::string_view>{}({image, size});
}

inline sockaddr_un socket_address(std::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  return address;
}

// Moves all the bytes with `send` or `recv`. False if the other side has gone.
template <typename Transfer, typename Byte>
bool transfer_all(Transfer transfer, int socket, Byte* bytes, std::size_t size) {
  while (size > 0) {
    const ssize_t moved = transfer(socket, bytes, size, MSG_NOSIGNAL);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    size -= moved;
  }
  return true;
}

inline bool send_frame(int socket, std::string_view bytes) {
  const std::size_t size = bytes.size();
  return transfer_all(::send, socket, reinterpret_cast<const char*>(&size), sizeof size) &&
         transfer_all(::send, socket, bytes.data(), bytes.size());
}

inline std::optional<std::string> receive_frame(int socket) {
  std::size_t size = 0;
  if (!transfer_all(::recv, socket, reinterpret_cast<char*>(&size), sizeof size)) return {};
  std::string bytes(size, '\0');
  if (!transfer_all(::recv, socket, bytes.data(), size)) return {};
  return bytes;
}

}  // namespace cushrink::capture

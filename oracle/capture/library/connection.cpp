#include "oracle/capture/library/connection.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>

#include "support/descriptor.h"
#include "support/wire.h"

namespace cushrink::capture {
namespace {

template <typename Answer>
Answer exchange(const Message& message) {
  const char* const name = std::getenv(socket_variable);
  if (name == nullptr) return {};
  const Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_un address = socket_address(name);
  while (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    if (errno != EINTR) return {};
  }
  if (!send_frame(socket.get(), wire::encode(message))) return {};
  const std::optional<std::string> answer = receive_frame(socket.get());
  return answer && !answer->empty() ? wire::decode<Answer>(*answer) : Answer{};
}

std::string resolved(const char* path) {
  char buffer[PATH_MAX];
  return ::realpath(path, buffer) != nullptr ? buffer : "";
}

}  // namespace

void tell(const Message& message) { exchange<bool>(message); }
Orders ask(Sighting sighting) { return exchange<Orders>(std::move(sighting)); }
bool offer(Snapshot snapshot) { return exchange<bool>(std::move(snapshot)); }

std::string current_folder() { return resolved("."); }

std::string binary_at(const void* address) {
  Dl_info info;
  link_map* object = nullptr;
  if (::dladdr1(address, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) return {};
  return resolved(*object->l_name == '\0' ? "/proc/self/exe" : object->l_name);
}

void* loaded_library(std::string_view name) {
  std::pair<std::string_view, std::string> search{name, ""};
  ::dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* data) -> int {
        auto& [wanted, found] = *static_cast<decltype(search)*>(data);
        const std::string_view path = object->dlpi_name;
        if (path.substr(path.rfind('/') + 1).starts_with(wanted)) found = path;
        return !found.empty();
      },
      &search);
  return search.second.empty() ? nullptr : ::dlopen(search.second.c_str(), RTLD_LAZY | RTLD_NOLOAD);
}

Dlsym* real_dlsym() {
  static Dlsym* const function = [] {
    void* found = nullptr;
    // Its version on every machine since glibc 2.34, and before that on x86-64 and on Arm.
    for (const char* version : {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"}) {
      if (found == nullptr) found = ::dlvsym(RTLD_NEXT, "dlsym", version);
    }
    return reinterpret_cast<Dlsym*>(found);
  }();
  return function;
}

}  // namespace cushrink::capture

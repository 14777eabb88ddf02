#include "support/descriptor.h"

#include <sys/socket.h>

#include "support/system_error.h"

namespace cushrink {

Connection Connection::socket() {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw_system_error("cannot make a socket pair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace cushrink

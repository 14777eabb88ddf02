// A worker that does what its request says.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "support/worker.h"

int main() {
  cushrink::serve([](std::string_view request) -> cushrink::Answer {
    if (request == "crash") {
      std::fputs("last words", stderr);
      std::abort();
    }
    if (request == "hang") ::pause();
    if (request == "who" || request == "retire") return {std::to_string(::getpid()), request == "retire"};
    return {std::string(request)};
  });
}

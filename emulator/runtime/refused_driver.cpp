// Every function of the driver, so that a program may name them all. Those that another file does not define refuse.

#include "emulator/runtime/runtime.h"

#define REFUSED(name) \
  extern "C" [[gnu::weak]] void name() { refuse(#name); }

static void refuse(const char* name) { cushrink::runtime::needs_gpu(std::string("calls ") + name); }

#include "driver_functions.inc"

#pragma once

#include <string>
#include <string_view>

#include "oracle/capture/protocol.h"

namespace cushrink::capture {

// These wait until cushrink has taken the message. If it has gone, nothing more is wanted.
void tell(const Message& message);
Orders ask(Sighting sighting);
bool offer(Snapshot snapshot);

std::string current_folder();

// The program or the library that the address lies in. Empty for the heap.
std::string binary_at(const void* address);

// The loaded library whose file name starts so, or null.
void* loaded_library(std::string_view name);

// The C library's dlsym, past ours.
using Dlsym = void*(void* library, const char* name);
Dlsym* real_dlsym();

}  // namespace cushrink::capture

#include "emulator/ptx/code.h"
#include "emulator/ptx/listing.h"
#include "fuzz.h"

void cushrink::fuzz::read(std::string_view bytes) {
  using namespace emulator;
  const Listing listing = list_ptx(bytes);
  for (const ListedStatement* statement : listing.instructions()) {
    expect(bytes.begin() <= statement->text.begin() && statement->text.end() <= bytes.end());
    statement->modifiers();
  }
  try {
    const Module module(bytes);
    for (const Function& function : module.code().functions)
      if (!function.text.empty()) body_of(module.code(), function);
  } catch (const Unsupported&) {
    return;
  }
}

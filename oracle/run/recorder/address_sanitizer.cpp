// A program that was built with AddressSanitizer takes its defaults from here. ASAN_OPTIONS overrides them.
//
// It must accept that we are loaded before it, and leave the addresses free that the driver maps. A leak is no
// difference between the builds, though only one of them would report it.
extern "C" const char* __asan_default_options() {
  return "verify_asan_link_order=0:protect_shadow_gap=0:detect_leaks=0";
}

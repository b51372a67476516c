// For kernels that keep their assertions: those of RAGLAN_CHECKED, and the tuner's baseline. Like a
// sanitizer, it stops at the first failure.
#include <cstdio>
#include <cstdlib>

extern "C" int raglankernel_check_failed(const char* check) {
  static_cast<void>(std::fprintf(stderr, "raglan: a kernel check failed: %s\n", check));
  std::abort();
}

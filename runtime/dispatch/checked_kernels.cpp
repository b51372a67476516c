// The failure handler for kernels that are built with assertions: RAGLAN_CHECKED builds, and the tuner's
// baseline. Like a sanitizer, it aborts at the first failure.
#include <cstdio>
#include <cstdlib>

extern "C" int raglankernel_check_failed(const char* check) {
  static_cast<void>(std::fprintf(stderr, "raglan: a kernel check failed: %s\n", check));
  std::abort();
}

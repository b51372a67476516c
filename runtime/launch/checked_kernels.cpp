// Only in builds with RAGLAN_CHECKED, whose kernels keep their assertions. Like a sanitizer, it stops at the
// first failure, which is always a fault in Raglan's own plans.
#include <cstdio>
#include <cstdlib>

extern "C" int raglankernel_check_failed(const char* check) {
  static_cast<void>(std::fprintf(stderr, "raglan: a kernel check failed: %s\n", check));
  std::abort();
}

// For RAGLAN_TSAN builds. Kernels instrumented by LLVM's ThreadSanitizer call these functions, which GCC 12's
// libtsan lacks. That library intercepts the plain functions, so forwarding to them is enough.
#include <cstring>

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl*, readability-identifier-naming)
extern "C" {
[[gnu::weak]] void* __tsan_memcpy(void* to, const void* from, std::size_t bytes) {
  return std::memcpy(to, from, bytes);
}
[[gnu::weak]] void* __tsan_memmove(void* to, const void* from, std::size_t bytes) {
  return std::memmove(to, from, bytes);
}
[[gnu::weak]] void* __tsan_memset(void* to, int value, std::size_t bytes) {
  return std::memset(to, value, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl*, readability-identifier-naming)

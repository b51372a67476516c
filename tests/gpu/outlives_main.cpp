// Fails if a context and a tensor that outlive `main` call OpenCL as they are destroyed, or if their work is
// not waited for before that.
#include <dlfcn.h>
#include <raglan/raglan.h>

#include <cstdio>
#include <cstdlib>
#include <optional>

namespace {

bool main_has_ended = false;
bool statics_are_going = false;
bool was_waited_for = false;

[[noreturn]] void fail(const char* what) {
  std::puts(what);
  std::fflush(stdout);
  std::_Exit(1);
}

int pass_on(const char* name, auto... arguments) {
  if (statics_are_going) fail(name);
  return reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int clFinish(void* queue) {
  was_waited_for = main_has_ended;
  return pass_on("clFinish", queue);
}
extern "C" int clReleaseMemObject(void* buffer) { return pass_on("clReleaseMemObject", buffer); }
extern "C" int clReleaseEvent(void* event) { return pass_on("clReleaseEvent", event); }
// NOLINTEND(readability-identifier-naming)

int main() {
  if (dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL) == nullptr) fail("no OpenCL");
  static const raglan::Context context = *raglan::Context::make({.device = *raglan::device_named("opencl")});
  static const raglan::Tensor tensor =
      *raglan::Tensor::from_sequences<float>({{1, 2}, {3}})->to_device(context);
  std::atexit([] {
    if (!was_waited_for) fail("the work was not waited for");
    statics_are_going = true;
  });
  main_has_ended = true;
}

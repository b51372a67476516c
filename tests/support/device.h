// The environment variable `RAGLAN_TEST_DEVICE` moves the sweeps and the recorded cases to a GPU.
#pragma once

#include <raglan/context.h>

#include <cstdlib>

namespace raglan::test {

inline const Context& tested_context() {
  static const Context context = [] {
    const char* name = std::getenv("RAGLAN_TEST_DEVICE");
    return *Context::make({.device = name == nullptr ? Device() : *device_named(name)});
  }();
  return context;
}

inline bool tests_gpu() { return tested_context().device() != Device(); }

}  // namespace raglan::test

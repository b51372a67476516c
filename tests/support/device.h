// The environment variable `RAGLAN_TEST_DEVICE` moves the sweeps and the recorded cases to a GPU.
#pragma once

#include <raglan/context.h>

namespace raglan::test {

const Context& tested_context();

inline bool tests_gpu() { return tested_context().device() != Device(); }

}  // namespace raglan::test

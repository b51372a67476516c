// The call that this thread is making on a GPU, between `begin_call` and `end_call`.
#pragma once

#include "runtime/device/checks.h"

namespace raglan::gpu {

/// Records that the current call's outputs are valid only if `check`, which the call itself makes, passes.
void depend_on_own_check(const CheckSet& check);
/// Refuses if an input depends on a failed check. It waits for the stream, unless every outcome is already
/// known.
void require_valid_inputs();

}  // namespace raglan::gpu

// The call that this thread is making on a GPU, between `begin_call` and `end_call`.
#pragma once

#include "runtime/device/checks.h"

namespace raglan::gpu {

/// The call's outputs are right only if this check of its own passes.
void depend_on_own_check(const CheckSet& check);
/// Refuses if an input depends on a failed check. It waits, unless the outcome of each is known.
void require_valid_inputs();

}  // namespace raglan::gpu

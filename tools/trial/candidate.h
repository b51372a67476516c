// A candidate is a shared library: all of Raglan, with the kernels on trial in place of the built ones.
#pragma once

#include <functional>

#include "runtime/registry/registry.h"

namespace raglan::trial {

using Run = std::function<void(const Context&)>;

/// A candidate's only export. It sets `run` to a function that writes the outputs of `call`, through the
/// operator's prepared layer if `is_prepared`. Only a `Linear` takes the `precision`. If the call has
/// `output_grads`, the function sets its `input_grads` instead.
extern "C" [[gnu::visibility("default")]] void raglan_prepare_run(Run& run, const std::string& op,
                                                                  bool is_prepared,
                                                                  const std::string& precision,
                                                                  registry::Call& call,
                                                                  const Context& context);

}  // namespace raglan::trial

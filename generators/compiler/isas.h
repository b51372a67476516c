// The instruction sets that a kernel can be compiled for. runtime/dispatch/cpu_features.h detects each under
// the same name.
#pragma once

#include <string>

#include "schedules/common/extension.h"

namespace raglan::gen {

struct Isa {
  std::string halide_target;
  schedules::Extension extension = schedules::Extension::none;
  /// If set, these replace the CPU and the features that Halide would give LLVM.
  std::string llvm_cpu{}, llvm_features{};

  /// Throws if there is none of that name.
  static const Isa& named(const std::string& name);
};

}  // namespace raglan::gen

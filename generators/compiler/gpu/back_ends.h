// Each back end spells the same programs, with the same roundings: only `multiply_add` is fused, subnormals
// are kept, and division and square root are exact.
#pragma once

#include "generators/compiler/gpu/offload.h"

namespace raglan::gen {

/// Each program gets a module of its own, so that a driver compiles only what is called.
std::map<std::string, std::string> ptx_of(const std::vector<DeviceProgram>& programs);

/// Each buffer's argument is followed by an offset in bytes, since OpenCL has no pointers into a buffer.
std::map<std::string, std::string> opencl_c_of(const std::vector<DeviceProgram>& programs);

// What they share.

/// Without comments, blank lines and most spaces, which are over a third of it.
std::string compact(const std::string& text);

/// Such a call, as one of `prefix` + its name on float64. The GPUs' float32 versions are ulps out.
Halide::Expr through_float64(const Halide::Internal::Call* call, const std::string& prefix,
                             std::vector<Halide::Expr> arguments);

}  // namespace raglan::gen

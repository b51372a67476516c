// The two GPU back ends translate the same programs, and round in the same way: only `multiply_add` is fused,
// subnormals are not flushed, and division and square root are correctly rounded.
#pragma once

#include "generators/compiler/gpu/offload.h"

namespace raglan::gen {

/// Returns each program's PTX, by name. Each is a module of its own, so that a driver compiles only what is
/// called.
std::map<std::string, std::string> ptx_of(const std::vector<DeviceProgram>& programs);

/// Returns each program's OpenCL C, by name. Each buffer argument is followed by an offset in bytes, because
/// OpenCL cannot pass a pointer into the middle of a buffer.
std::map<std::string, std::string> opencl_c_of(const std::vector<DeviceProgram>& programs);

// Both back ends use the functions below.

/// Removes comments, blank lines and most spaces, which are over a third of the generated text.
std::string compact(const std::string& text);

/// Rewrites a `libm` call to use the float64 function named `prefix` + its name, because the float32 versions
/// on GPUs are off by several ulps.
Halide::Expr through_float64(const Halide::Internal::Call* call, const std::string& prefix,
                             std::vector<Halide::Expr> arguments);

}  // namespace raglan::gen

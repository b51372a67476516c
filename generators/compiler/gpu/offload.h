// Halide's GPU runtime owns the context, the memory and the copies, but in Raglan those belong to the caller.
// So Raglan uses Halide's code generators without that runtime. A lowered pipeline is split into device
// programs and a host launcher, which only computes their grids and arguments.
#pragma once

#include <Halide.h>

#include <map>
#include <string>
#include <vector>

namespace raglan::gen {

/// One loop over GPU blocks. Both back ends are given this same statement.
struct DeviceProgram {
  std::string name;
  Halide::Internal::Stmt loop;
  std::vector<Halide::Internal::DeviceArgument> arguments;
};

/// The source text of each program for each back end, by the program's name.
struct DeviceCode {
  std::map<std::string, std::string> ptx, opencl_c;
};

/// The name of the launcher's first argument, which it passes on to `raglankernel_launch`.
inline constexpr const char* launch_argument = "launch";

/// Moves the GPU loops of `lowered` into `programs`, under names that start with `symbol`, and returns the
/// launcher. Throws if there is no such loop, or if any work is left on the host.
Halide::Internal::Stmt offload(const Halide::Internal::Stmt& lowered, const std::string& symbol,
                               std::vector<DeviceProgram>& programs);

/// Embeds the source text of a launcher's programs in it.
Halide::Internal::Stmt with_code(const Halide::Internal::Stmt& launcher, const DeviceCode& code);

}  // namespace raglan::gen

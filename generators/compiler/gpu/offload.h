// Halide's GPU runtime owns the context, the memory and the copies, which here are the caller's. So its code
// generators are used without it: a lowered pipeline is cut into device programs, and a launcher that only
// works out their grids and arguments.
#pragma once

#include <Halide.h>

#include <map>
#include <string>
#include <vector>

namespace raglan::gen {

/// One loop over blocks. Both back ends are given this same statement.
struct DeviceProgram {
  std::string name;
  Halide::Internal::Stmt loop;
  std::vector<Halide::Internal::DeviceArgument> arguments;
};

/// Text for each back end, by the program's name.
struct DeviceCode {
  std::map<std::string, std::string> ptx, opencl_c;
};

/// The launcher's first argument, which it hands on to `raglankernel_launch`.
inline constexpr const char* launch_argument = "launch";

/// Gives the launcher of `lowered`, and adds its loops to `programs`, under names that start with `symbol`.
Halide::Internal::Stmt offload(const Halide::Internal::Stmt& lowered, const std::string& symbol,
                               std::vector<DeviceProgram>& programs);

/// Puts the text of its programs into a launcher.
Halide::Internal::Stmt with_code(const Halide::Internal::Stmt& launcher, const DeviceCode& code);

}  // namespace raglan::gen

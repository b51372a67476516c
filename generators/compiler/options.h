#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "generators/compiler/header.h"

namespace raglan::gen {

struct CompileOptions {
  std::filesystem::path folder;
  /// The instruction sets to compile for, best first, by their names in isas.cpp.
  std::vector<std::string> isas;
  /// If this is set, the kernel is compiled for the GPU, and its launcher for this instruction set.
  std::string gpu_host;
  std::optional<Backends> header;
  tuning::Database tuning;
  bool checked = false;  ///< Keep Halide's assertions, check the promises about indices, and add ASan.
  bool tsan = false;     ///< Add TSan.
  bool listing = false;  ///< Also write the lowered statements and the assembly.
  /// Stop before LLVM, and write no object for the CPU. A test that tries many schedules needs no more.
  bool lower_only = false;

  // Only the tuner uses the options below.
  std::string only;                 ///< Compile only the CPU variants that use this tuning entry.
  bool record_sizes = false;        ///< Make the kernels record the sizes of their arguments.
  std::string autoscheduler;        ///< A plugin that schedules the kernels in place of Raglan.
  std::filesystem::path estimates;  ///< The recorded sizes, for that plugin.

  [[nodiscard]] Halide::Target target_for(const std::string& isa) const;
  /// `isa` is empty for the GPU.
  [[nodiscard]] Scheduling scheduling_of(const Kernel::Variant& variant, const std::string& isa) const;
};

}  // namespace raglan::gen

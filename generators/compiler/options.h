#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "generators/compiler/header.h"

namespace raglan::gen {

struct CompileOptions {
  std::filesystem::path folder;
  /// Best first. Each is "avx512", "avx2", "sse41", "neon" or "host", perhaps with extensions:
  /// "avx2+avxvnni".
  std::vector<std::string> isas;
  std::string gpu_host;  ///< In place of those: compile for the GPU, and launch from this.
  std::optional<Sides> header;
  tuning::Database tuning;
  bool checked = false;  ///< Keep Halide's assertions, check the promises about indices, and add ASan.
  bool tsan = false;     ///< Add TSan.
  bool listing = false;  ///< Also write the lowered statements and the assembly.

  // For the tuner.
  std::string only;                 ///< Compile just the CPU variants that this entry is for.
  bool noting = false;              ///< Make them report their arguments.
  std::string autoscheduler;        ///< A plugin, to schedule them in place of Raglan.
  std::filesystem::path estimates;  ///< What they reported.

  [[nodiscard]] Halide::Target target_for(const std::string& isa) const;
  /// `isa` is empty for the GPU.
  [[nodiscard]] Scheduling scheduling_of(const Kernel::Variant& variant, const std::string& isa) const;
};

}  // namespace raglan::gen

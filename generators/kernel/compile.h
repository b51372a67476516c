#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "generators/kernel/header.h"

namespace raglan::gen {

struct CompileOptions {
  std::filesystem::path folder;
  std::vector<std::string> isas;  ///< Best first: "avx512", "avx2", "sse41", "neon" or "host".
  std::string gpu_host;           ///< In place of those: compile for the GPU, and launch from this.
  std::optional<Sides> header;
  std::map<std::string, int> knobs;
  bool checked = false;  ///< Keep Halide's assertions, and check the promises about indices.
  bool asan = false;
  bool listing = false;  ///< Also write the lowered statements and the assembly.
};

/// Writes NAME.ISA.o for each instruction set; or NAME.gpu.o, with a copy of its PTX in NAME.gpu/.
void compile(const Kernel& kernel, const CompileOptions& options);

}  // namespace raglan::gen

// Halide 21 has no target for Cascade Lake, Ice Lake or Alder Lake. Its oldest target with VNNI is Zen 4, for
// which LLVM also emits instructions that those CPUs lack.
#pragma once

#include <Halide.h>

#include <string>
#include <vector>

namespace raglan::gen {

/// Overrides the CPU that LLVM compiles some functions for. LLVM reads its options only once, so make this
/// before the process first generates code, and keep it until the last code has been generated.
class LlvmTarget {
 public:
  LlvmTarget();
  LlvmTarget(const LlvmTarget&) = delete;
  LlvmTarget& operator=(const LlvmTarget&) = delete;
  ~LlvmTarget();

  /// Applies to the functions of `modules`, until the next call. An empty `cpu` keeps Halide's choice.
  void set(const std::vector<Halide::Module>& modules, const std::string& cpu,
           const std::string& features) const;

 private:
  int file_;
};

}  // namespace raglan::gen

#pragma once

#include <string>
#include <vector>

#include "generators/support/kernel.h"

namespace raglan::gen {

/// The devices for which a kernel has a schedule.
enum class Backends { cpu, gpu, both };

/// Writes "kernels/NAME.h", through which the host picks a variant and an instruction set.
class Header {
 public:
  explicit Header(const Kernel& kernel) : kernel_(kernel), builds_(kernel.variants.size()) {}

  static std::string gpu_symbol(const Kernel& kernel) { return "raglankernel_launch_" + kernel.name; }
  /// Names the kernel's table of `HostKnobs`, which has a row for each instruction set of each variant.
  static std::string knobs_symbol(const Kernel& kernel) { return "raglankernel_" + kernel.name + "_knobs"; }
  static std::string knobs_declaration(const Kernel& kernel) {
    return "const raglan::HostKnobs " + knobs_symbol(kernel) + " [[gnu::visibility(\"hidden\")]][]";
  }

  void set_parameters(const std::vector<Halide::Internal::LoweredArgument>& parameters);
  void add_build(std::size_t variant, const std::string& isa, const Halide::Internal::LoweredFunc& function);

  [[nodiscard]] std::string text(Backends backends) const;

 private:
  [[nodiscard]] std::string args_type() const;
  [[nodiscard]] std::string args_struct() const;
  [[nodiscard]] std::string selection_code(std::size_t variant, Backends backends) const;

  const Kernel& kernel_;
  std::vector<std::string> types_, names_, parameters_;
  std::string declarations_;
  std::vector<std::vector<std::string>> builds_;
};

}  // namespace raglan::gen

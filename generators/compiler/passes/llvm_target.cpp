#include "generators/compiler/passes/llvm_target.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

std::string path_of(int file) { return format("/proc/self/fd/$", file); }

}  // namespace

// LLVM's pass "forceattrs" reads lines of FUNCTION,ATTRIBUTE=VALUE from a file, each time that it runs. The
// file is in memory, because Halide would split a path that has a space.
LlvmTarget::LlvmTarget() : file_(memfd_create("llvm_attributes", MFD_CLOEXEC)) {
  if (file_ < 0) throw std::runtime_error("LlvmTarget: cannot make a file in memory");
  setenv("HL_LLVM_ARGS", ("-forceattrs-csv-path=" + path_of(file_)).c_str(), 1);
}

LlvmTarget::~LlvmTarget() { close(file_); }

void LlvmTarget::set(const std::vector<Halide::Module>& modules, const std::string& cpu,
                     const std::string& features) const {
  std::ofstream attributes(path_of(file_));
  for (const Halide::Module& module : modules) {
    if (cpu.empty()) break;
    const std::string name = module.functions().back().name;
    attributes << format("$,target-cpu=$\n$,target-features=$\n", name, cpu, name, features);
  }
  if (!attributes.flush()) throw std::runtime_error("LlvmTarget: cannot write to /proc/self/fd");
}

}  // namespace raglan::gen

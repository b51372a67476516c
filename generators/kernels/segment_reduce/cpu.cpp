#include "generators/kernels/segment_reduce/cpu.h"

namespace raglan::gen {

// log_sum_exp has kernels of its own, so that a program which only pools does not link them.
std::vector<Kernel> kernels() {
  std::vector<Kernel> all = kernels_for("", pooling, decl::floats);
  std::ranges::copy(kernels_for("_exponentials", {Reduction::log_sum_exp}, decl::floats),
                    std::back_inserter(all));
  return all;
}

}  // namespace raglan::gen

// Every program that pools links these kernels too. To keep it small, they are not built for AVX-512.
#include "generators/kernels/segment_reduce/cpu.h"

namespace raglan::gen {

std::vector<Kernel> kernels() { return kernels_for("_integers", pooling, decl::integers); }

}  // namespace raglan::gen

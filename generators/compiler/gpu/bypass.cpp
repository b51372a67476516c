#include "generators/compiler/gpu/bypass.h"

#include <stdexcept>

#include "generators/compiler/passes/pass.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {

using namespace Halide::Internal;

void OffloadBypass::attach(const Halide::Pipeline& pipeline) {
  add_pass(pipeline, [this](const Stmt& whole) {
    lowered_ = whole;
    return Evaluate::make(0);
  });
}

void OffloadBypass::restore(Halide::Module& module) const {
  if (!lowered_.defined()) {
    throw std::logic_error(format("$ did not bypass Halide's GPU offloading", module.name()));
  }
  module.functions().back().body = lowered_;
}

}  // namespace raglan::gen

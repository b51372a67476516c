#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Keeps a lowered pipeline away from Halide's own GPU offloading, which would tie it to Halide's runtime.
/// The statement is taken out at the end of lowering, and put back into the finished module with its GPU
/// loops intact.
class OffloadBypass {
 public:
  /// Call this after every other pass has been added. This object must outlive the pipeline's lowering.
  void attach(const Halide::Pipeline& pipeline);

  /// Puts the statement back into the module that the pipeline was lowered to. Throws if none was taken out.
  void restore(Halide::Module& module) const;

 private:
  Halide::Internal::Stmt lowered_;
};

}  // namespace raglan::gen

#include "runtime/kernels/segment_reduce/segment_reduce.h"

#include "kernels/fold_blocks.h"
#include "kernels/fold_blocks_integers.h"
#include "kernels/reduce_column.h"
#include "kernels/reduce_column_integers.h"
#include "kernels/reduce_narrow.h"
#include "kernels/reduce_narrow_integers.h"
#include "kernels/reduce_wide.h"
#include "kernels/reduce_wide_integers.h"
#include "runtime/core/context_internals.h"
#include "runtime/kernels/segment_reduce/pass.h"

namespace raglan {

ReduceKernels ReduceKernels::for_pooling(DType dtype) {
  using namespace kernels;
  if (is_float(dtype)) return {reduce_wide, reduce_narrow, reduce_column, fold_blocks};
  return {reduce_wide_integers, reduce_narrow_integers, reduce_column_integers, fold_blocks_integers};
}

void SegmentReduce::run(const Context& context) const { run(context, ReduceKernels::for_pooling(x.dtype)); }

void SegmentReduce::run(const Context& context, const ReduceKernels& kernels) const {
  if (out.empty()) return;
  if (is_gpu(context)) {
    gpu::reduce_segments(context, *this);
  } else {
    reduce_in_blocks(context, *this, kernels.fold, [&](const SegmentList& segments) {
      return segment_reduce::Pass(*this, kernels, segments);
    });
  }
}

}  // namespace raglan

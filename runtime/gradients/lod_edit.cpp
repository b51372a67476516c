#include "host/lod_edit_gradients.h"
#include "runtime/ops/common/branch_mask.h"

namespace raglan::gradients {

void backward(const Context& /*context*/, const ops::LodResetArgs& /*args*/, LodResetPass& pass) {
  pass.x_grad = pass.out_grad;
}

void backward(const Context& /*context*/, const ops::LodAppendArgs& /*args*/, LodAppendPass& pass) {
  pass.x_grad = pass.out_grad;
}

void backward(const Context& context, const ops::SplitLodTensorArgs& args, SplitLodTensorPass& pass) {
  pass.x_grad = *merge_lod_tensor(args.x, args.mask, pass.out_true_grad, pass.out_false_grad,
                                  {.level = args.level}, context);
}

void backward(const Context& context, const ops::MergeLodTensorArgs& args, MergeLodTensorPass& pass) {
  const Tensor trues = allocated(context, args.in_true.spec());
  const Tensor falses = allocated(context, args.in_false.spec());
  ops::BranchMask(args.x, args.mask, args.level)
      .move<ops::BranchMask::Direction::split>(context, pass.out_grad, falses, trues);
  if (pass.in_true_grad) pass.in_true_grad = trues;
  if (pass.in_false_grad) pass.in_false_grad = falses;
}

}  // namespace raglan::gradients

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
  const ops::BranchMask branches(args.x, args.mask, args.level);
  Runs trues(context, branches.entries());
  Runs falses(context, branches.entries());
  branches.add_runs(pass.out_grad.lod(), trues, falses);
  const auto gradient_of = [&](Runs& runs, const Tensor& input) {
    Tensor rows = allocated(context, input.spec());
    runs.gather(Rows::of(pass.out_grad), Rows::of(rows));
    return rows;
  };
  if (pass.in_true_grad) pass.in_true_grad = gradient_of(trues, args.in_true);
  if (pass.in_false_grad) pass.in_false_grad = gradient_of(falses, args.in_false);
}

}  // namespace raglan::gradients

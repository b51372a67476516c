#include "host/rank_table_gradients.h"
#include "runtime/gradients/common/moves.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/row_moves/time_steps.h"

namespace raglan::gradients {

void backward(const Context& context, const ops::ReorderLodTensorByRankArgs& args,
              ReorderLodTensorByRankPass& pass) {
  const Tensor sources = *reorder_lod_tensor_by_rank(row_numbers(context, args.x), args.rank_table, context);
  pass.x_grad = scatter_to_sources(context, pass.out_grad, sources, args.x.shape()[0]);
}

void backward(const Context& context, const ops::LodTensorToArrayArgs& args, LodTensorToArrayPass& pass) {
  Tensor batch = allocated(context, args.x.spec());
  move_steps(context, args.rank_table, args.x.lod(), batch, pass.out_grad, StepMove::into_batch);
  pass.x_grad = std::move(batch);
}

void backward(const Context& context, const ops::ArrayToLodTensorArgs& args, ArrayToLodTensorPass& pass) {
  TensorList steps;
  for (const Tensor& step : args.x) steps.push_back(allocated(context, step.spec()));
  move_steps(context, args.rank_table, pass.out_grad.lod(), pass.out_grad, steps, StepMove::out_of_batch);
  pass.x_grad = std::move(steps);
}

void backward(const Context& context, const ops::ShrinkRnnMemoryArgs& args, ShrinkRnnMemoryPass& pass) {
  Tensor all = filled(context, args.x.spec());
  copy_elements(context, pass.out_grad, part(all, 0, 0, pass.out_grad.shape()[0]));
  pass.x_grad = std::move(all);
}

}  // namespace raglan::gradients

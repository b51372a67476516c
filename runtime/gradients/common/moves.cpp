#include "runtime/gradients/common/moves.h"

#include "runtime/kernels/row_moves/gather_rows.h"

namespace raglan::gradients {

Tensor scatter_to_sources(const Context& context, const Tensor& g, const Tensor& sources, std::int64_t rows) {
  const TensorSpec spec{g.dtype(), with_rows(g.shape(), rows)};
  Tensor out = sources.elements() == rows ? allocated(context, spec) : filled(context, spec);
  scatter_rows(context, Rows::of(contiguous(context, g)), elements_of<const std::int32_t>(sources),
               Rows::of(out));
  return out;
}

Tensor scatter_add_to_sources(const Context& context, const Tensor& g, const Tensor& sources,
                              std::int64_t rows) {
  return without_subject(scatter_pool(with_lod(g), with_lod(sources), rows, PoolType::sum, {}, context));
}

Tensor sequence_gather_grad(const Context& context, const Tensor& g, const Tensor& x, const Tensor& index) {
  return scatter_add_to_sources(
      context, g, without_subject(sequence_gather(row_numbers(context, x), index, context)), x.shape()[0]);
}

}  // namespace raglan::gradients

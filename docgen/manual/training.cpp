#include "docgen/snippet.h"

namespace raglan::docgen {

const Snippet backward("backward", [] {
  const Tensor x = *Tensor::from_sequences<float>({{1, 2, 6}, {}, {3, 5}});
  const Tensor out_grad = *Tensor::from_values<float>({1, 1, 2}, {3});
  Tensor x_grad;
  sequence_pool_backward({.out_grad = out_grad, .x_grad = &x_grad}, x, PoolType::max)
      .throw_if_error();
  std::cout << x_grad << '\n';
});

}  // namespace raglan::docgen

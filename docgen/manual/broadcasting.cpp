#include "docgen/snippet.h"

namespace raglan::docgen {

const Snippet at_the_ends("at-the-ends", [] {
  const Tensor column = *Tensor::from_values<float>({10, 20}, {2, 1});
  const Tensor row = *Tensor::from_values<float>({1, 2, 3}, {3});
  std::cout << *elementwise_add(column, row) << '\n';
});

const Snippet at_an_axis("at-an-axis", [] {
  const Tensor x = *Tensor::from_sequences<float>({{1, 1, 2, 2}, {3, 3}}, {2});
  const Tensor weights = *Tensor::from_values<float>({1, 10, 100}, {3});
  std::cout << *elementwise_mul(x, weights, {.axis = 0}) << '\n';
  std::cout << elementwise_mul(x, weights).status() << '\n';
});

const Snippet broadcast_shapes("broadcast-shapes", [] {
  const Tensor x = *full({2, 3, 4, 5}, 0);
  const auto attempt = [&](IntList shape, int axis) {
    const Result<TensorSpec> out = elementwise_add_spec(x, *full(shape, 0), {.axis = axis});
    std::cout << Shape(shape) << " at " << axis << (out ? " fits\n" : " is refused\n");
  };
  attempt({4, 5}, -1);
  attempt({3, 4}, -1);
  attempt({3, 4}, 1);
  attempt({5, 1}, 3);
  attempt({2, 3, 4, 5}, 1);
});

}  // namespace raglan::docgen

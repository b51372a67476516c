#include "docgen/snippet.h"

namespace raglan::docgen {

const Snippet linear_layer("linear-layer", [] {
  const Tensor weight = *Tensor::from_values({1.0F, 10.0F}, {1, 2});
  const Linear layer = *Linear::make(weight, WeightOrder::out_in, {.act = Activation::relu});
  std::cout << *layer(*Tensor::from_values({3.0F, 4.0F, 5.0F, -6.0F}, {2, 2})) << '\n';
});

}  // namespace raglan::docgen

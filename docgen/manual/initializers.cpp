#include <raglan/io.h>

#include "docgen/snippet.h"

namespace raglan::docgen {

const Snippet make_and_fill("make-and-fill", [] {
  Tensor weight = *initialize(init::Xavier{.magnitude = 2}, {256, 64}, {.seed = 1});
  init::fill(weight, init::TruncatedNormal{.sigma = 0.02}, {.seed = 2}).throw_if_error();
});

const Snippet resume("resume", [] {
  io::write_safetensors("saved.safetensors", {{"fc_bias", *full({2}, 7)}}).throw_if_error();

  const init::Load resume{.tensors = io::read("saved.safetensors")->by_name(),
                          .default_init = init::One{}};
  std::cout << *initialize(resume, {2}, {.name = "fc_bias"}) << '\n';
  std::cout << *initialize(resume, {2}, {.name = "fc_weight"}) << '\n';
});

const Snippet custom("custom", [] {
  const init::Custom halves{
      [](Tensor& tensor, const init::FillOptions&, const Context& context) {
        return fill_into(tensor, tensor, 0.5, context);
      }};
  std::cout << *initialize(halves, {3}) << '\n';
});

}  // namespace raglan::docgen

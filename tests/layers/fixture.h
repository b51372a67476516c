#pragma once

#include <raglan/layers.h>

#include "tests/support/device.h"
#include "tests/support/plain_layers.h"

namespace raglan::test {

class LayerTest : public testing::Test {
 protected:
  [[nodiscard]] Tensor there(const Array& array) const { return *tensor_of(array).to_device(on); }
  [[nodiscard]] Tensor input(const Case& call, const char* name) const {
    return there(std::get<Array>(call.inputs.at(name)));
  }

  /// PyTorch's names for the weights of `stack`.
  static NamedTensors state_dict(const Stacked& stack, const Arrays& weights,
                                 const std::string& prefix = "") {
    std::vector<std::string> roles{"weight_ih", "weight_hh"};
    if (stack.bias) roles.insert(roles.end(), {"bias_ih", "bias_hh"});
    if (stack.projection > 0) roles.emplace_back("weight_hr");
    NamedTensors named;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const std::size_t pass = i / roles.size();
      named[prefix + roles[i % roles.size()] + "_l" + std::to_string(pass / stack.directions()) +
            (pass % stack.directions() == 1 ? "_reverse" : "")] = tensor_of(weights[i]);
    }
    return named;
  }

  Random random{1};
  const Context& on = tested_context();
};

}  // namespace raglan::test

#include "runtime/gradients/recurrent/stack.h"

namespace raglan::gradients {

RecurrentStack::RecurrentStack(const Context& context, const recurrent::RnnConfig& config, const Tensor& x,
                               const std::vector<PassTensors>& weights, const std::optional<Tensor>& h_0,
                               const std::optional<Tensor>& c_0, const std::optional<Tensor>& saved)
    : context_(context), config_(config), x_(x), order_(context, last_level(x.lod())) {
  std::int64_t each = 0;
  const Tape counted(config_, order_, nullptr, each);
  const TensorSpec spec{config.dtype, Shape({each * config.passes()})};
  if (saved) check_saved(*saved, spec);
  saved_ = saved ? *saved : allocated(context, spec);
  for (std::int64_t next = 0; const PassTensors& own : weights) {
    const bool is_reverse = config.is_reversed || passes_.size() % config.directions == 1;
    passes_.emplace_back(context, config_, order_, is_reverse, own, Tape(config_, order_, &saved_, next));
  }
  if (saved) return;

  const States initial{h_0.value_or(Tensor()), c_0.value_or(Tensor())};
  for (std::int64_t layer = 0; layer < config.layers; ++layer) {
    const Tensor input = input_of(layer);
    for (std::int64_t pass = layer * config.directions; pass < (layer + 1) * config.directions; ++pass) {
      passes_[pass].forward(input, of_pass(initial, pass));
    }
  }
}

States RecurrentStack::of_pass(const States& all, std::int64_t pass) const {
  const auto own = [&](const Tensor& states, std::int64_t width) {
    const Shape shape({order_.batch, width});
    if (states.elements() == 0) return filled(context_, {config_.dtype, shape});
    return with_shape(context_, states.rank() == 3 ? part(states, 0, pass, pass + 1) : states, shape);
  };
  return {own(all.h, config_.state()), own(all.c, config_.has_c() ? config_.hidden : 0)};
}

States RecurrentStack::stacked(const std::vector<States>& each) const {
  const auto joined = [&](Tensor States::* member) {
    TensorList all;
    for (const States& states : each) all.push_back(states.*member);
    return *concat(all, {}, context_);
  };
  return {joined(&States::h), config_.has_c() ? joined(&States::c) : Tensor()};
}

States RecurrentStack::output_of(std::int64_t layer) const {
  States rows = passes_[layer * config_.directions].at_each_row();
  if (config_.directions == 2) {
    rows.h = *concat({rows.h, passes_[2 * layer + 1].at_each_row().h}, {.axis = 1}, context_);
  }
  return rows;
}

States RecurrentStack::final_states() const {
  std::vector<States> each(passes_.size());
  std::ranges::transform(passes_, each.begin(), &RecurrentPass::final_states);
  return stacked(each);
}

RecurrentStack::Gradients RecurrentStack::backward(States rows, const States& finals, bool wants_x,
                                                   bool wants_weights) const {
  std::vector<PassTensors> weights(passes_.size());
  std::vector<States> initial(passes_.size());
  for (std::int64_t layer = config_.layers - 1; layer >= 0; --layer) {
    const Tensor input = wants_weights ? input_of(layer) : Tensor();
    const bool wants_input = layer > 0 || wants_x;
    Tensor input_grad;
    for (int direction = 0; direction < config_.directions; ++direction) {
      const std::int64_t pass = layer * config_.directions + direction;
      const Tensor own_half = part(rows.h, 1, direction * config_.state(), (direction + 1) * config_.state());
      auto own = passes_[pass].backward(input, {own_half, rows.c}, of_pass(finals, pass), wants_input,
                                        wants_weights);
      input_grad = direction == 0 ? own.input : *elementwise_add(input_grad, own.input, {}, context_);
      weights[pass] = std::move(own.weights);
      initial[pass] = std::move(own.initial);
    }
    rows.h = std::move(input_grad);
  }
  return {std::move(rows.h), std::move(weights), stacked(initial)};
}

}  // namespace raglan::gradients

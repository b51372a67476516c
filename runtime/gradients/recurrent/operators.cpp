#include "host/recurrent_gradients.h"
#include "runtime/gradients/recurrent/stack.h"
#include "runtime/ops/common/recurrent.h"

namespace raglan::gradients {
namespace {

using recurrent::RnnConfig;

/// Calls `visit` on each tensor of a pass, in the order of PyTorch's list.
void for_each_pytorch_weight(PassTensors& pass, const RnnConfig& config, bool has_bias, const auto& visit) {
  const auto visit_optional = [&](std::optional<Tensor>& tensor) {
    visit(tensor ? *tensor : tensor.emplace());
  };
  visit_optional(pass.input);
  visit(pass.state);
  if (has_bias) visit_optional(pass.input_bias);
  if (has_bias) visit_optional(pass.state_bias);
  if (config.projection > 0) visit_optional(pass.projection);
}

RecurrentStack pytorch_stack(const Context& context, const auto& args, const std::optional<Tensor>& c_0,
                             const std::optional<Tensor>& saved = {}) {
  const RnnConfig config = ops::config_of(args);
  std::vector<PassTensors> passes(config.passes());
  for (auto next = args.weights.begin(); PassTensors& pass : passes) {
    for_each_pytorch_weight(pass, config, args.bias, [&](Tensor& tensor) { tensor = with_lod(*next++); });
  }
  return {context, config, args.x, passes, args.h_0, c_0, saved};
}

/// Assigns the gradients that all three of PyTorch's operators have, and returns that of `c_0`.
Tensor pytorch_backward(const Context& context, const auto& args, auto& pass,
                        const std::optional<Tensor>& c_0 = {}, const Tensor& c_n_grad = {}) {
  auto [x, passes, initial] =
      pytorch_stack(context, args, c_0, pass.saved)
          .backward({pass.out_grad}, {pass.h_n_grad, c_n_grad}, bool(pass.x_grad), bool(pass.weights_grad));
  const RnnConfig config = ops::config_of(args);
  TensorList weights;
  for (PassTensors& own : passes) {
    for_each_pytorch_weight(own, config, args.bias,
                            [&](Tensor& tensor) { weights.push_back(std::move(tensor)); });
  }
  pass.x_grad = std::move(x);
  pass.weights_grad = std::move(weights);
  pass.h_0_grad = std::move(initial.h);
  return std::move(initial.c);
}

/// Converts between Paddle's layouts and the kernels'.
class PaddleLayout {
 public:
  PaddleLayout(const Context& context, const RnnConfig& config)
      : context_(context), config_(config), places_(config.precomputed_gates.value_or(Places())) {}

  [[nodiscard]] RecurrentStack stack(const auto& args, const std::optional<Tensor>& c_0,
                                     const std::optional<Tensor>& saved = {}) const {
    PassTensors weights{.state = swap_axes(reordered(side_by_side(args.w), true), 0, 1)};
    if (args.bias) {
      const Tensor bias = flat(*args.bias);
      weights.state_bias = reordered(part(bias, 0, 0, sums()), true);
      if (config_.cell == Cell::peephole_lstm) weights.peepholes = part(bias, 0, sums(), bias.elements());
    }
    return {context_, config_, with_lod(reordered(args.x, true), args.x.lod()), {weights}, args.h_0,
            c_0,      saved};
  }

  /// Assigns the gradients that both of Paddle's operators have, and returns that of `c_0`.
  Tensor backward(const auto& args, auto& pass, const std::optional<Tensor>& c_0 = {},
                  const Tensor& cell_grad = {}) const {
    auto [x, passes, initial] =
        stack(args, c_0, pass.saved)
            .backward({pass.out_grad, cell_grad}, {}, bool(pass.x_grad), pass.w_grad || pass.bias_grad);
    const PassTensors& weights = passes[0];
    if (pass.x_grad) pass.x_grad = reordered(x, false);
    if (pass.w_grad) pass.w_grad = as_stored(reordered(swap_axes(weights.state, 0, 1), false));
    if (pass.bias_grad && weights.state_bias) {
      const Tensor bias = reordered(*weights.state_bias, false);
      pass.bias_grad = weights.peepholes ? *concat({bias, *weights.peepholes}, {}, context_) : bias;
    }
    pass.h_0_grad = std::move(initial.h);
    return std::move(initial.c);
  }

 private:
  using Places = decltype(RnnConfig::precomputed_gates)::value_type;

  [[nodiscard]] std::int64_t sums() const { return config_.gates() * config_.hidden; }
  [[nodiscard]] Tensor flat(const Tensor& x) const {
    return with_shape(context_, contiguous(context_, x), {x.elements()});
  }

  /// Moves the gates, which are blocks of the last dimension, into the kernels' order or out of it.
  [[nodiscard]] Tensor reordered(const Tensor& x, bool into_kernels) const {
    const int last = x.rank() - 1;
    TensorList gates(config_.gates());
    for (int gate = 0; gate < config_.gates(); ++gate) {
      const int place = places_.at(gate);
      const int from = into_kernels ? place : gate;
      gates[into_kernels ? gate : place] = part(x, last, from * config_.hidden, (from + 1) * config_.hidden);
    }
    return *concat(gates, {.axis = last}, context_);
  }

  // A GRU's `w` is stored as two matrices, one after the other.

  [[nodiscard]] Tensor side_by_side(const Tensor& w) const {
    if (config_.has_c()) return w;
    const std::int64_t hidden = config_.hidden;
    const std::int64_t split = 2 * hidden * hidden;
    return *concat({with_shape(context_, part(flat(w), 0, 0, split), {hidden, 2 * hidden}),
                    with_shape(context_, part(flat(w), 0, split, w.elements()), {hidden, hidden})},
                   {.axis = 1}, context_);
  }

  [[nodiscard]] Tensor as_stored(const Tensor& w) const {
    if (config_.has_c()) return w;
    const std::int64_t split = 2 * config_.hidden;
    return *concat({flat(part(w, 1, 0, split)), flat(part(w, 1, split, sums()))}, {}, context_);
  }

  const Context& context_;
  RnnConfig config_;
  Places places_;  ///< Where Paddle has each of the kernels' gates.
};

}  // namespace

LstmForwardOutputs forward(const Context& context, const ops::LstmArgs& args) {
  const RecurrentStack stack = pytorch_stack(context, args, args.c_0);
  const auto [h_n, c_n] = stack.final_states();
  return {stack.at_each_row().h, h_n, c_n, stack.saved()};
}

GruForwardOutputs forward(const Context& context, const ops::GruArgs& args) {
  const RecurrentStack stack = pytorch_stack(context, args, {});
  return {stack.at_each_row().h, stack.final_states().h, stack.saved()};
}

RnnForwardOutputs forward(const Context& context, const ops::RnnArgs& args) {
  const RecurrentStack stack = pytorch_stack(context, args, {});
  return {stack.at_each_row().h, stack.final_states().h, stack.saved()};
}

DynamicLstmForwardOutputs forward(const Context& context, const ops::DynamicLstmArgs& args) {
  const RecurrentStack stack = PaddleLayout(context, ops::config_of(args)).stack(args, args.c_0);
  const auto [h, c] = stack.at_each_row();
  return {h, c, stack.saved()};
}

DynamicGruForwardOutputs forward(const Context& context, const ops::DynamicGruArgs& args) {
  const RecurrentStack stack = PaddleLayout(context, ops::config_of(args)).stack(args, {});
  return {stack.at_each_row().h, stack.saved()};
}

void backward(const Context& context, const ops::LstmArgs& args, LstmPass& pass) {
  pass.c_0_grad = pytorch_backward(context, args, pass, args.c_0, pass.c_n_grad);
}

void backward(const Context& context, const ops::GruArgs& args, GruPass& pass) {
  pytorch_backward(context, args, pass);
}

void backward(const Context& context, const ops::RnnArgs& args, RnnPass& pass) {
  pytorch_backward(context, args, pass);
}

void backward(const Context& context, const ops::DynamicLstmArgs& args, DynamicLstmPass& pass) {
  pass.c_0_grad = PaddleLayout(context, ops::config_of(args)).backward(args, pass, args.c_0, pass.cell_grad);
}

void backward(const Context& context, const ops::DynamicGruArgs& args, DynamicGruPass& pass) {
  PaddleLayout(context, ops::config_of(args)).backward(args, pass);
}

}  // namespace raglan::gradients

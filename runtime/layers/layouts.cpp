#include "runtime/layers/layouts.h"

#include "runtime/core/checks.h"
#include "runtime/core/element.h"
#include "runtime/kernels/rnn/paddle.h"
#include "runtime/kernels/rnn/weight_list.h"
#include "runtime/layers/layer_device.h"
#include "runtime/layers/weight_finder.h"

namespace raglan::recurrent {
namespace {

// The roles are in the order in which a list of weights has them.
Naming pytorch_naming() { return {{"weight_ih", "weight_hh", "bias_ih", "bias_hh", "weight_hr"}}; }
Naming gluon_naming() { return {{"i2h_weight", "h2h_weight", "i2h_bias", "h2h_bias", "h2r_weight"}, true}; }
Naming flat_naming() { return {{"parameters"}}; }
Naming onnx_naming() { return {{"W", "R", "B", "P"}}; }
Naming paddle_naming() { return {{"fc_w", "w", "fc_bias", "bias"}}; }

Naming naming_of(WeightLayout layout) {
  switch (layout) {
    case WeightLayout::pytorch: return pytorch_naming();
    case WeightLayout::onnx: return onnx_naming();
    case WeightLayout::mxnet: return gluon_naming();
    case WeightLayout::paddle: break;
  }
  return paddle_naming();
}

void check_options(Cell family, const RecurrentOptions& options) {
  check_choice("layout", static_cast<int>(options.layout), 4, "pytorch, onnx, mxnet or paddle");
  check_choice("nonlinearity", static_cast<int>(options.nonlinearity), 2, "tanh or relu");
  check_at_least("num_layers", options.num_layers, 1);
  check_at_least("proj_size", options.proj_size, 0);
  check_at_least("hidden_size", options.hidden_size, 0);
  const auto only_for = [](bool is_given, const char* name, bool fits, const char* whom) {
    if (is_given && !fits) refuse(StatusCode::invalid_argument, "{} is only for {}", name, whom);
  };
  const bool is_paddle = options.layout == WeightLayout::paddle;
  only_for(options.proj_size > 0, "proj_size", family == Cell::lstm, "an LSTM");
  only_for(options.linear_before_reset.has_value(), "linear_before_reset", family == Cell::gru, "a GRU");
  only_for(options.origin_mode, "origin_mode", family == Cell::gru && is_paddle, "a GRU in Paddle's layout");
  only_for(options.nonlinearity != Nonlinearity::tanh, "nonlinearity", family == Cell::plain, "an RNN");
  only_for(is_paddle, "Paddle's layout", family != Cell::plain, "an LSTM or a GRU");
}

void check_shape(const NamedWeight& weight, const Shape& expected) {
  if (weight.tensor.shape() != expected) {
    refuse(StatusCode::invalid_shape, "{} has shape {}, expected {}", weight.name, weight.tensor.shape(),
           expected);
  }
}

class Loader {
 public:
  /// The configuration starts from the options, which are the only description of an unnamed list of weights.
  Loader(const Context& context, Cell family, const RecurrentOptions& options)
      : context_(context), options_(options), has_bias_(options.bias.value_or(true)) {
    check_options(family, options);
    const bool resets_first = !options.linear_before_reset.value_or(options.layout == WeightLayout::pytorch ||
                                                                    options.layout == WeightLayout::mxnet);
    config_ = {.cell = family == Cell::gru && resets_first ? Cell::gru_reset : family,
               .projection = options.proj_size.value_or(0),
               .layers = options.num_layers.value_or(1),
               .directions = options.bidirectional == true ? 2 : 1,
               .is_reversed = options.is_reverse,
               .candidate = activation_of(options.nonlinearity),
               .z_scales_state = options.layout != WeightLayout::paddle || options.origin_mode};
  }

  Loaded from(const NamedTensors& weights) && {
    const bool is_flat = options_.layout == WeightLayout::mxnet &&
                         WeightFinder(weights, flat_naming(), options_.prefix).has("parameters");
    const Naming naming = is_flat ? flat_naming() : naming_of(options_.layout);
    const WeightFinder finder(weights, naming, options_.prefix);
    switch (options_.layout) {
      case WeightLayout::onnx: read_onnx(finder); break;
      case WeightLayout::paddle: read_paddle(finder); break;
      default: is_flat ? read_flat(finder.get("parameters")) : read_passes(finder, naming);
    }
    finder.check_all_used();
    return std::move(*this).finish();
  }

  Loaded from(const TensorList& weights) && {
    if (options_.prefix) refuse(StatusCode::invalid_argument, "prefix was given, but a list has no names");
    if (options_.layout == WeightLayout::onnx) {
      return std::move(*this).from(with_names(weights, onnx_naming(), 1, 1));
    }
    if (options_.layout == WeightLayout::paddle) {
      return std::move(*this).from(with_names(weights, paddle_naming(), 2, config_.directions));
    }
    if (options_.layout == WeightLayout::mxnet && weights.size() == 1) {
      read_flat({"weights[0]", weights[0]});
    } else {
      read_list(weights, {});
    }
    return std::move(*this).finish();
  }

 private:
  Tensor ready(const NamedWeight& weight) {
    if (compute_dtype(weight.tensor.dtype()) != DType::float32) {
      refuse(StatusCode::invalid_dtype, "{} has dtype {}, expected float32, float16 or bfloat16", weight.name,
             weight.tensor.dtype());
    }
    return memory_.emplace_back(ready_to_pack(context_, weight.name, weight.tensor));
  }

  /// Gives names to a list of weights. Each layer has `parts` groups of tensors, and each group has two
  /// matrices followed by `biases` bias tensors if the layer has a bias.
  [[nodiscard]] NamedTensors with_names(const TensorList& weights, const Naming& naming, int biases,
                                        int parts) const {
    const std::int64_t each = 2 + (has_bias_ ? biases : 0);
    if (std::ssize(weights) % (each * parts) != 0 || std::ssize(weights) / (each * parts) != config_.layers) {
      refuse(StatusCode::invalid_shape, "weights has {} tensor{s}, expected {} for each of {} layer{s}",
             weights.size(), each * parts, config_.layers);
    }
    NamedTensors all;
    for (std::int64_t index = 0; index < std::ssize(weights); ++index) {
      all[naming.name(naming.roles[index % each], index / each / parts, index / each % parts == 1)] =
          weights[index];
    }
    return all;
  }

  void read_list(const TensorList& weights, std::span<const std::string> names,
                 const GateOrder& gate_order = default_gate_order) {
    config_ = WeightList{weights, has_bias_, names}.infer_sizes(config_);
    TensorList wide;
    for (const Tensor& weight : weights) {
      wide.push_back(
          ready({names.empty() ? format("weights[{}]", wide.size()) : names[wide.size()], weight}));
    }
    passes_ = WeightList{wide, has_bias_}.split_gates(config_, gate_order);
  }

  /// Reads PyTorch's state dict, or Gluon's, which differs only in its names.
  void read_passes(const WeightFinder& finder, const Naming& naming) {
    std::vector<std::string_view> roles = naming.roles;
    config_.layers = finder.layers();
    config_.directions = finder.directions();
    config_.projection = 0;
    if (config_.has_c() && finder.has(roles[4])) {
      const NamedWeight first = finder.get(roles[4]);
      check_rank(first.name.c_str(), first.tensor, 2, 2);
      config_.projection = first.tensor.shape()[0];
    }
    if (config_.projection == 0) roles.pop_back();
    has_bias_ = finder.has(roles[2]) || finder.has(roles[3]);
    if (!has_bias_) roles.erase(roles.begin() + 2, roles.begin() + 4);

    TensorList weights;
    std::vector<std::string> names;
    for (std::int64_t pass = 0; pass < config_.passes(); ++pass) {
      for (const std::string_view role : roles) {
        NamedWeight weight =
            finder.get(role, pass / config_.directions, static_cast<int>(pass % config_.directions));
        weights.push_back(weight.tensor);
        names.push_back(std::move(weight.name));
      }
    }
    read_list(weights, names);
  }

  /// In ONNX, dimension 0 of W, R, B and P is the direction. An LSTM's gates are i, o, f, g, and a GRU's are
  /// z, r, n.
  void read_onnx(const WeightFinder& finder) {
    const NamedWeight first_w = finder.get("W");
    const NamedWeight first_r = finder.get("R");
    for (const NamedWeight* matrix : {&first_w, &first_r}) {
      check_rank(matrix->name.c_str(), matrix->tensor, 3, 3);
    }
    config_.layers = finder.layers();
    config_.directions = first_r.tensor.shape()[0] > 1 ? 2 : 1;
    config_.input = first_w.tensor.shape()[2];
    config_.hidden = std::min(first_r.tensor.shape()[2], max_extent);
    config_.projection = 0;
    has_bias_ = finder.has("B");
    if (config_.has_c() && finder.has("P")) config_.cell = Cell::peephole_lstm;

    const std::int64_t hidden = config_.hidden;
    const std::int64_t height = config_.gates() * hidden;
    const GateOrder gate_order = config_.has_c()        ? GateOrder{0, 2, 3, 1}
                                 : config_.gates() == 3 ? GateOrder{1, 0, 2}
                                                        : default_gate_order;
    for (std::int64_t layer = 0; layer < config_.layers; ++layer) {
      const auto take = [&](std::string_view role, const Shape& shape) {
        check_shape(finder.get(role, layer), shape);
        return ready(finder.get(role, layer));
      };
      const std::int64_t directions = config_.directions;
      const std::int64_t input = config_.input_of(layer);
      const Tensor r = take("R", Shape({directions, height, hidden}));
      const Tensor w = take("W", Shape({directions, height, input}));
      const Tensor b = has_bias_ ? take("B", Shape({directions, 2 * height})) : Tensor();
      const Tensor p =
          config_.cell == Cell::peephole_lstm ? take("P", Shape({directions, 3 * hidden})) : Tensor();
      for (std::int64_t direction = 0; direction < directions; ++direction) {
        GivenWeights& pass = passes_.emplace_back();
        pass.input = gates_at(w, direction * height * input, input, gate_order);
        pass.state = gates_at(r, direction * height * hidden, hidden, gate_order);
        if (has_bias_) {
          pass.input_bias = gates_at(b, 2 * direction * height, 1, gate_order);
          pass.state_bias = gates_at(b, (2 * direction + 1) * height, 1, gate_order);
        }
        if (config_.cell == Cell::peephole_lstm) {
          pass.peepholes = gates_in(matrix_in(p, 3 * direction * hidden, 1, 3 * hidden), 3, {0, 2, 1});
        }
      }
    }
  }

  /// Reads MXNet's flat parameter vector: both matrices of every pass, and then both biases of every pass.
  void read_flat(const NamedWeight& given) {
    if (!options_.hidden_size) {
      refuse(StatusCode::invalid_argument, "{} is one vector, so give hidden_size", given.name);
    }
    check_rank(given.name.c_str(), given.tensor, 1, 1);
    config_.hidden = *options_.hidden_size;
    config_.projection = 0;
    has_bias_ = true;
    // `may_fit` bounds the sizes, so that the arithmetic below cannot overflow.
    const std::int64_t size = given.tensor.elements();
    const std::int64_t directions = config_.directions;
    const bool may_fit = config_.hidden > 0 && config_.layers <= size / config_.hidden / config_.hidden;
    const std::int64_t height = may_fit ? config_.gates() * config_.hidden : 0;
    const std::int64_t first_matrices =
        may_fit ? size - height * (config_.passes() * (config_.hidden + 2) +
                                   (config_.passes() - directions) * config_.input_of(1))
                : -1;
    if (first_matrices < 0 || first_matrices % (directions * height) != 0) {
      refuse(StatusCode::invalid_shape,
             "{} has {} element{s}, which fit no input size with hidden_size {}, {} layer{s} and {} "
             "direction{s}",
             given.name, size, config_.hidden, config_.layers, directions);
    }
    config_.input = first_matrices / (directions * height);

    const Tensor flat = ready(given);
    std::int64_t used = 0;
    const auto next = [&](std::int64_t k_size) {
      return gates_at(flat, std::exchange(used, used + height * k_size), k_size, default_gate_order);
    };
    for (std::int64_t index = 0; index < config_.passes(); ++index) {
      passes_.push_back({.input = next(config_.input_of(index / directions)), .state = next(config_.hidden)});
    }
    for (GivenWeights& pass : passes_) {
      pass.input_bias = next(1);
      pass.state_bias = next(1);
    }
  }

  /// Each pass is an `fc` and then a `dynamic_lstm` or a `dynamic_gru`.
  void read_paddle(const WeightFinder& finder) {
    config_.layers = finder.layers();
    config_.directions = finder.directions();
    config_.projection = 0;
    has_bias_ = finder.has("bias") || finder.has("fc_bias");
    const NamedWeight first_fc = finder.get("fc_w");
    const NamedWeight first = finder.get("w");
    config_.hidden = paddle::infer_sizes(config_, first.name, first.tensor, "", std::nullopt).hidden;
    config_.input = first_fc.tensor.rank() > 0 ? first_fc.tensor.shape()[0] : 0;
    if (config_.has_c() && finder.has("bias") && finder.get("bias").tensor.elements() > 4 * config_.hidden) {
      config_.cell = Cell::peephole_lstm;
    }

    const std::int64_t width = config_.gates() * config_.hidden;
    const auto gates = [&](const Matrix& all) {
      return gates_in(all, config_.gates(), paddle::gate_order_of(config_.cell));
    };
    for (std::int64_t index = 0; index < config_.passes(); ++index) {
      const std::int64_t layer = index / config_.directions;
      const auto take = [&](std::string_view role, std::int64_t rows, std::int64_t columns) {
        const NamedWeight weight = finder.get(role, layer, static_cast<int>(index % config_.directions));
        if (!role.ends_with("bias") || weight.tensor.shape() != Shape({columns})) {
          check_shape(weight, Shape({rows, columns}));
        }
        return ready(weight);
      };
      const Tensor bias = finder.has("bias") ? take("bias", 1, paddle::bias_width(config_)) : Tensor();
      GivenWeights& pass = passes_.emplace_back(paddle::split_gates(config_, take("w", config_.hidden, width),
                                                                    finder.has("bias") ? &bias : nullptr));
      pass.input = gates(Matrix::of(take("fc_w", config_.input_of(layer), width)));
      if (finder.has("fc_bias")) pass.input_bias = gates(matrix_in(take("fc_bias", 1, width), 0, 1, width));
    }
  }

  /// Splits a matrix into its gates. The matrix starts at element `first` of `tensor`, and has a row of
  /// `k_size` elements for each hidden unit of each gate.
  [[nodiscard]] Gates gates_at(const Tensor& tensor, std::int64_t first, std::int64_t k_size,
                               const GateOrder& gate_order) const {
    return gates_in(matrix_in(tensor, first, config_.gates() * config_.hidden, k_size).transposed(),
                    config_.gates(), gate_order);
  }

  Loaded finish() && {
    const auto agree = [](const char* name, const auto& given, auto found) {
      if (given && *given != found) {
        const auto text = [](auto value) {
          if constexpr (std::is_same_v<decltype(value), bool>) {
            return std::string(value ? "true" : "false");
          } else {
            return text_of(value);
          }
        };
        refuse(StatusCode::invalid_argument, "{} is {}, but the weights have {}", name, text(*given),
               text(found));
      }
    };
    agree("num_layers", options_.num_layers, config_.layers);
    agree("bidirectional", options_.bidirectional, config_.directions == 2);
    agree("bias", options_.bias, has_bias_);
    agree("proj_size", options_.proj_size, config_.projection);
    agree("hidden_size", options_.hidden_size, config_.hidden);
    if (config_.is_reversed && config_.directions == 2) {
      refuse(StatusCode::invalid_argument, "is_reverse is only for one direction, but the weights have two");
    }
    return {config_, std::move(passes_), std::move(memory_)};
  }

  const Context& context_;
  const RecurrentOptions& options_;
  bool has_bias_;
  RnnConfig config_;
  std::vector<GivenWeights> passes_;
  TensorList memory_;
};

}  // namespace

Loaded load(const Context& context, Cell family, const NamedTensors& weights,
            const RecurrentOptions& options) {
  return Loader(context, family, options).from(weights);
}

Loaded load(const Context& context, Cell family, const TensorList& weights, const RecurrentOptions& options) {
  return Loader(context, family, options).from(weights);
}

}  // namespace raglan::recurrent

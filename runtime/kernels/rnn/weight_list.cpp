#include "runtime/kernels/rnn/weight_list.h"

#include "runtime/core/lod_levels.h"
#include "runtime/core/refuse.h"

namespace raglan::recurrent {
namespace {

enum class Role : std::uint8_t { w_ih, w_hh, b_ih, b_hh, w_hr };
constexpr std::array role_names{"w_ih", "w_hh", "b_ih", "b_hh", "w_hr"};

std::int64_t per_pass(const RnnConfig& config, bool has_bias) {
  return 2 + (has_bias ? 2 : 0) + (config.projection > 0 ? 1 : 0);
}

Role role_at(std::int64_t position, bool has_bias) {
  return position < 2 || has_bias ? static_cast<Role>(position) : Role::w_hr;
}

Shape shape_of(Role role, const RnnConfig& config, std::int64_t layer) {
  const std::int64_t height = config.gates() * config.hidden;
  switch (role) {
    case Role::w_ih: return Shape({height, config.input_of(layer)});
    case Role::w_hh: return Shape({height, config.state()});
    case Role::w_hr: return Shape({config.projection, config.hidden});
    default: return Shape({height});
  }
}

}  // namespace

RnnConfig WeightList::infer_sizes(RnnConfig config) const {
  const std::int64_t each = per_pass(config, has_bias);
  const std::int64_t per_layer = each * config.directions;
  if (std::ssize(tensors) % per_layer != 0 || std::ssize(tensors) / per_layer != config.layers) {
    refuse(
        StatusCode::invalid_shape,
        "weights has {} tensor{s}, expected w_ih, w_hh{}{} for each of {} direction{s} and {} layer{s}, as "
        "bias, {}bidirectional and num_layers say",
        tensors.size(), has_bias ? ", b_ih, b_hh" : "", config.projection > 0 ? ", w_hr" : "",
        config.directions, config.layers, config.has_c() ? "proj_size, " : "");
  }
  const auto name_at = [&](std::int64_t index) {
    if (!names.empty()) return names[index];
    return format("weights[{}] ({} of layer {}{})", index,
                  role_names.at(static_cast<int>(role_at(index % each, has_bias))), index / per_layer,
                  index % per_layer < each ? "" : ", reverse");
  };

  // The hidden size comes from the first w_hh, because its two dimensions can be checked against each other.
  const Shape& first = tensors[1].shape();
  if (first.rank() == 2) config.hidden = first[0] / config.gates();
  if (config.projection > max_extent || first != shape_of(Role::w_hh, config, 0)) {
    refuse(StatusCode::invalid_shape, "{} has shape {}, expected [{}H, {}]", name_at(1), first,
           config.gates() > 1 ? text_of(config.gates()) : "",
           config.projection > 0 ? text_of(config.projection) : "H");
  }
  if (const Shape& w_ih = tensors[0].shape(); w_ih.rank() > 0) config.input = w_ih[w_ih.rank() - 1];
  for (std::int64_t index = 0; const Tensor& tensor : tensors) {
    const Shape expected = shape_of(role_at(index % each, has_bias), config, index / per_layer);
    if (tensor.shape() != expected) {
      refuse(StatusCode::invalid_shape, "{} has shape {}, expected {}", name_at(index), tensor.shape(),
             expected);
    }
    ++index;
  }
  return config;
}

std::vector<GivenWeights> WeightList::split_gates(const RnnConfig& config,
                                                  const GateOrder& gate_order) const {
  const std::int64_t each = per_pass(config, has_bias);
  std::vector<GivenWeights> passes(config.passes());
  for (const Tensor* own = tensors.data(); GivenWeights& pass : passes) {
    const auto gates = [&](const Matrix& all) { return gates_in(all, config.gates(), gate_order); };
    pass.input = gates(Matrix::of(own[0]).transposed());
    pass.state = gates(Matrix::of(own[1]).transposed());
    if (has_bias) {
      pass.input_bias = gates(matrix_in(own[2], 0, 1, own[2].elements()));
      pass.state_bias = gates(matrix_in(own[3], 0, 1, own[3].elements()));
    }
    if (config.projection > 0) pass.projection = Matrix::of(own[each - 1]).transposed();
    own += each;
  }
  return passes;
}

}  // namespace raglan::recurrent

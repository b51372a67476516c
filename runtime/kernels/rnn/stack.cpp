#include "runtime/kernels/rnn/stack.h"

namespace raglan::recurrent {
namespace {

/// Builds the weights of every pass, calling `make_matrix(gates)` for each packed matrix. With
/// `only_vectors`, the GEMMs' matrices are left empty.
std::vector<PassWeights<Matrix>> build_passes(std::span<const GivenWeights> given, bool only_vectors,
                                              const auto& make_matrix) {
  const auto for_gemm = [&](std::span<const Matrix> gates) {
    return make_matrix(only_vectors ? gates.first(0) : gates);
  };
  std::vector<PassWeights<Matrix>> passes;
  passes.reserve(given.size());
  for (const GivenWeights& pass : given) {
    passes.push_back({for_gemm(pass.input), for_gemm(pass.state), make_matrix(pass.input_bias),
                      make_matrix(pass.state_bias), make_matrix(pass.peepholes),
                      for_gemm(std::span(&pass.projection, 1))});
  }
  return passes;
}

std::int64_t bytes_of(Device device, std::span<const Matrix> gates) {
  if (gates.empty()) return 0;
  return Matrix::packed_bytes(device, gates[0].dtype, gates[0].k_size,
                              std::ssize(gates) * packed_width(device, gates[0].width));
}

std::int64_t bytes_of(Device device, std::span<const GivenWeights> given, bool only_vectors) {
  std::int64_t bytes = 0;
  build_passes(given, only_vectors, [&](std::span<const Matrix> gates) {
    bytes += bytes_of(device, gates);
    return Matrix();
  });
  return bytes;
}

}  // namespace

int RnnConfig::gate_order_bits(int first) const {
  int bits = 0;
  for (int index = gates() - 1; index >= first; --index) {
    bits = bits * 4 + precomputed_gates.value_or(default_gate_order).at(index);
  }
  return bits;
}

Gates gates_in(const Matrix& all, int count, const GateOrder& gate_order) {
  const std::int64_t width = all.width / count;
  Gates gates(count);
  for (int gate = 0; gate < count; ++gate) gates[gate] = all.columns(gate_order.at(gate) * width, width);
  return gates;
}

Matrix matrix_in(const Tensor& tensor, std::int64_t first, std::int64_t k_size, std::int64_t width) {
  return {TensorInternals::bytes(tensor) + first * size_of(tensor.dtype()), tensor.dtype(), k_size, width,
          width};
}

Stack::Stack(const Context& context, const std::shared_ptr<Allocator>& allocator, const RnnConfig& config,
             std::span<const GivenWeights> given, const WeightPacker* packer)
    : config(config),
      gate_stride(packed_width(context.device(), config.hidden)),
      memory_(allocator, bytes_of(context.device(), given, packer != nullptr)) {
  const Device device = context.device();
  std::byte* next = memory_.data();
  passes_ = build_passes(given, packer != nullptr, [&](std::span<const Matrix> gates) {
    if (gates.empty() || gates[0].width == 0) return Matrix{.dtype = config.dtype};
    const std::int64_t width = gates[0].width;
    const std::int64_t stride = packed_width(device, width);
    const Matrix all =
        Matrix::packed(device, next, config.dtype, gates[0].k_size, std::ssize(gates) * stride);
    for (std::int64_t first = 0; const Matrix& gate : gates) {
      pack(context, gate, all.columns(first, width));
      first += stride;
    }
    next += bytes_of(device, gates);
    return all;
  });
  if (packer == nullptr) {
    low_precision_.resize(given.size());
    return;
  }
  for (const GivenWeights& pass : given) {
    low_precision_.push_back(
        {packer->pack(context, pass.input), packer->pack(context, pass.state),
         config.projection > 0 ? packer->pack(context, {&pass.projection, 1}) : nullptr});
  }
}

std::int64_t Stack::converted_bytes(std::int64_t rows) const {
  std::int64_t bytes = 0;
  for (const auto& [input, state, projection] : low_precision_) {
    for (const LowPrecisionWeights* weights : {input.get(), state.get(), projection.get()}) {
      if (weights != nullptr) bytes = std::max(bytes, weights->converted_bytes(rows));
    }
  }
  return bytes;
}

}  // namespace raglan::recurrent

#include "runtime/kernels/rnn/stack.h"

namespace raglan::recurrent {
namespace {

/// Has `place(gates)` make each packed matrix.
std::vector<PassWeights<Matrix>> packed_by(std::span<const GivenWeights> given, const auto& place) {
  std::vector<PassWeights<Matrix>> passes;
  passes.reserve(given.size());
  for (const GivenWeights& pass : given) {
    passes.push_back({place(pass.input), place(pass.state), place(pass.input_bias), place(pass.state_bias),
                      place(pass.peepholes), place(std::span(&pass.projection, 1))});
  }
  return passes;
}

std::int64_t bytes_of(Device device, std::span<const Matrix> gates) {
  if (gates.empty()) return 0;
  return Matrix::packed_bytes(device, gates[0].dtype, gates[0].depth,
                              std::ssize(gates) * packed_width(device, gates[0].width));
}

std::int64_t bytes_of(Device device, std::span<const GivenWeights> given) {
  std::int64_t bytes = 0;
  packed_by(given, [&](std::span<const Matrix> gates) {
    bytes += bytes_of(device, gates);
    return Matrix();
  });
  return bytes;
}

}  // namespace

int RnnConfig::places(int first) const {
  int bits = 0;
  for (int index = gates() - 1; index >= first; --index) {
    bits = bits * 4 + given_places.value_or(in_order).at(index);
  }
  return bits;
}

Gates gates_in(const Matrix& all, int count, const Places& places) {
  const std::int64_t width = all.width / count;
  Gates gates(count);
  for (int gate = 0; gate < count; ++gate) gates[gate] = all.columns(places.at(gate) * width, width);
  return gates;
}

Matrix matrix_in(const Tensor& tensor, std::int64_t first, std::int64_t depth, std::int64_t width) {
  return {TensorInternals::bytes(tensor) + first * size_of(tensor.dtype()), tensor.dtype(), depth, width,
          width};
}

Stack::Stack(const Context& context, const std::shared_ptr<Allocator>& allocator, const RnnConfig& config,
             std::span<const GivenWeights> given)
    : config(config),
      gate_stride(packed_width(context.device(), config.hidden)),
      memory_(allocator, bytes_of(context.device(), given)) {
  const Device device = context.device();
  std::byte* next = memory_.data();
  passes_ = packed_by(given, [&](std::span<const Matrix> gates) {
    if (gates.empty() || gates[0].width == 0) return Matrix{.dtype = config.dtype};
    const std::int64_t width = gates[0].width;
    const std::int64_t stride = packed_width(device, width);
    const Matrix all = Matrix::packed(device, next, config.dtype, gates[0].depth, std::ssize(gates) * stride);
    for (std::int64_t first = 0; const Matrix& gate : gates) {
      pack(context, gate, all.columns(first, width));
      first += stride;
    }
    next += bytes_of(device, gates);
    return all;
  });
}

}  // namespace raglan::recurrent

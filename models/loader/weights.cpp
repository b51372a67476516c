#include "models/loader/weights.h"

#include <raglan/ops/cast.h>
#include <raglan/ops/concat.h>
#include <raglan/ops/slice.h>

#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan::models {

Tensor as_float32(const Tensor& tensor, const Context& context) {
  return tensor.dtype() == DType::float32 ? tensor : *cast(tensor, DType::float32, context);
}

Tensor Weights::read(const char* name, const Shape& shape, bool is_temporary) const {
  Tensor stored = checkpoint_.read(prefix_ + name, is_temporary);
  if (stored.shape() != shape) {
    refuse(StatusCode::invalid_file, "{} has shape {}, but config.json makes it {}",
           printable(prefix_ + name), stored.shape(), shape);
  }
  return stored;
}

Tensor Weights::table(std::int64_t rows, std::int64_t width) const {
  return read("weight", Shape({rows, width}), false);
}

Tensor Weights::vector(const char* name, std::int64_t width) const {
  return as_float32(read(name, Shape({width}), false), context());
}

Unpacked Weights::unpacked(std::int64_t in, std::int64_t out, bool has_bias) const {
  const auto temporary = [&](const char* name, const Shape& shape) {
    return as_float32(read(name, shape, true), checkpoint_.for_temporaries());
  };
  Unpacked layer{temporary("weight", Shape({out, in})), std::nullopt};
  if (has_bias) layer.bias = temporary("bias", Shape({out}));
  return layer;
}

std::vector<Unpacked> Weights::unpacked_parts(std::int64_t count, std::int64_t in, std::int64_t out,
                                              bool has_bias) const {
  const Unpacked whole = unpacked(in, count * out, has_bias);
  std::vector<Unpacked> parts;
  for (std::int64_t first = 0; first < count * out; first += out) {
    const auto rows = [&](const Tensor& all) {
      return *slice(all, 0, {.start = first, .end = first + out}, context());
    };
    parts.push_back({rows(whole.weight), whole.bias ? std::optional(rows(*whole.bias)) : std::nullopt});
  }
  return parts;
}

Linear Weights::packed(const std::vector<Unpacked>& parts, Activation act, bool gated) const {
  TensorList weights;
  TensorList biases;
  for (const Unpacked& part : parts) {
    weights.push_back(part.weight);
    if (part.bias) biases.push_back(*part.bias);
  }
  const auto joined = [&](const TensorList& all) {
    return all.size() == 1 ? all[0] : *concat(all, {.axis = 0}, checkpoint_.for_temporaries());
  };
  LinearOptions options{.act = act, .precision = precision_, .gated = gated};
  if (!biases.empty()) options.bias = joined(biases);
  return *Linear::make(joined(weights), WeightOrder::out_in, options, context());
}

}  // namespace raglan::models

#include <raglan/layers.h>

#include "runtime/core/checks.h"
#include "runtime/core/element.h"
#include "runtime/core/memory.h"
#include "runtime/core/outputs.h"
#include "runtime/core/sequence_checks.h"
#include "runtime/kernels/gemm/affine.h"
#include "runtime/layers/layer_device.h"

namespace raglan {

struct Linear::Packed : std::enable_shared_from_this<Packed> {
  Packed(const Context& context, DType dtype, const Matrix& given, const LinearOptions& options)
      : layer_device(context),
        dtype(dtype),
        act(options.act),
        precision(options.precision),
        input_size(given.k_size),
        output_size(checked_output_width("weight", given.width, options.gated)) {
    const Device device = layer_device.device;
    const std::array halves{given.columns(0, output_size),
                            given.columns(given.width - output_size, output_size)};
    const std::span parts(halves.data(), options.gated ? 2 : 1);
    if (options.gated) second_half = packed_width(device, output_size);
    if (const WeightPacker* packer = WeightPacker::of(precision, device, dtype)) {
      low_precision = packer->pack(context, parts);
    } else {
      const std::int64_t width = second_half + output_size;
      memory.emplace(context.allocator(), Matrix::packed_bytes(device, given.dtype, given.k_size, width));
      weights = Matrix::packed(device, memory->data(), given.dtype, given.k_size, width);
      for (std::int64_t first = 0; const Matrix& part : parts) {
        pack(context, part, weights.columns(std::exchange(first, second_half), output_size));
      }
    }
    if (options.bias) {
      bias = contiguous_copy(context, context.allocator(), ready_to_pack(context, "bias", *options.bias));
    }
    finish_packing(context);
  }

  [[nodiscard]] TensorSpec plan(const Tensor& x) const {
    if (x.dtype() != dtype) {
      refuse(StatusCode::invalid_dtype, "x has dtype {}, expected {} like the weight; cast it", x.dtype(),
             dtype);
    }
    check_rank("x", x, 1, max_rank);
    check_extents("x", x.spec());
    check_last_axis_is_dense(x, "reshape x to [sequences, length], or to [n, 1] if each element is a row");
    Shape shape = x.shape();
    if (std::exchange(shape[x.rank() - 1], output_size) != input_size) {
      refuse(StatusCode::invalid_shape, "x has shape {}, expected a last dimension of {}", x.shape(),
             input_size);
    }
    return {dtype, checked_shape("the result's shape", shape, dtype), x.lod()};
  }

  void run(const Context& context, const Tensor& x, const Tensor& out) const {
    const Affine affine{.x_width = input_size,
                        .out_width = output_size,
                        .bias = TensorInternals::bytes(bias),
                        .activation = act,
                        .second_half = second_half};
    low_precision ? affine.run(context, x, *low_precision, out) : affine.run(context, x, weights, out);
    layer_device.keep_alive_for(context, *this);
  }

  LayerDevice layer_device;
  DType dtype;
  Activation act;
  Precision precision;
  std::int64_t input_size, output_size;
  std::int64_t second_half = 0;
  // The weights are held in only one of these two forms.
  std::unique_ptr<const LowPrecisionWeights> low_precision;
  std::optional<Block> memory;
  Matrix weights;
  Tensor bias;
};

Result<Linear> Linear::make(const Tensor& weight, WeightOrder order, const LinearOptions& options,
                            const Context& context) noexcept {
  return guarded("Linear", [&] {
    check_choice("order", static_cast<int>(order), 2, "in_out or out_in");
    check_choice("act", static_cast<int>(options.act), activation_count, "an activation");
    if (!is_float(weight.dtype())) {
      refuse(StatusCode::invalid_dtype, "weight has dtype {}, expected a float", weight.dtype());
    }
    check_rank("weight", weight, 2, 2);
    check_extents("weight", weight.spec());
    if (options.bias) check_same_dtype("bias", *options.bias, "weight", weight);
    const bool is_transposed = order == WeightOrder::out_in;
    check_bias(options.bias, weight.shape()[is_transposed ? 0 : 1]);

    const Tensor ready = ready_to_pack(context, "weight", weight);
    const Matrix given = is_transposed ? Matrix::of(ready).transposed() : Matrix::of(ready);
    return Linear(std::make_shared<const Packed>(context, weight.dtype(), given, options));
  });
}

Result<Tensor> Linear::operator()(const Tensor& x, const Context& context) const noexcept {
  return guarded("Linear", [&] {
    const TensorSpec planned = packed_->plan(x);
    const Context own = packed_->layer_device.context_for(context);
    const DeviceCall call(context);
    use_input("x", x, context);
    Tensor out = allocate_output(context, planned);
    packed_->run(own, x, out);
    return out;
  });
}

Status Linear::into(Tensor& out, const Tensor& x, const Context& context) const noexcept {
  return guarded("Linear", [&] {
    const TensorSpec planned = packed_->plan(x);
    const Context own = packed_->layer_device.context_for(context);
    const DeviceCall call(context);
    use_input("x", x, context);
    check_device("out", out, context);
    check_output("out", out, planned);
    check_no_overlap("out", out, "x", x);
    record_use(out, gpu::Use::given_output);
    packed_->run(own, x, out);
    adopt_lod(out, planned);
  });
}

Result<TensorSpec> Linear::spec(const Tensor& x) const noexcept {
  return guarded("Linear", [&] { return packed_->plan(x); });
}

std::int64_t Linear::input_size() const noexcept { return packed_->input_size; }
std::int64_t Linear::output_size() const noexcept { return packed_->output_size; }
DType Linear::dtype() const noexcept { return packed_->dtype; }
Precision Linear::precision() const noexcept { return packed_->precision; }
Device Linear::device() const noexcept { return packed_->layer_device.device; }

}  // namespace raglan

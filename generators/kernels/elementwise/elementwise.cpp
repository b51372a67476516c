#include "generators/kernels/elementwise/elementwise.h"

namespace raglan::gen {
namespace {

class Elementwise : public KernelGenerator<Elementwise> {
 public:
  Elementwise(Signature signature, Formula formula)
      : signature_(std::move(signature)), formula_(std::move(formula)) {}

  // Every elementwise kernel starts with these arguments, used or not, so that one host routine launches them
  // all.
  Input<std::uint64_t> constant0{"constant0"};
  Input<std::uint64_t> constant1{"constant1"};
  Input<std::uint64_t> constant2{"constant2"};
  Input<bool> in_place{"in_place"};

  void configure() {
    const int rank = static_cast<int>(strided_position().size());
    for (const DType dtype : signature_.inputs) {
      inputs_.push_back(add_input<Buffer<>>("x" + std::to_string(inputs_.size()), word_type(dtype), rank));
    }
    std::vector<Halide::Type> types(signature_.outputs.size());
    std::ranges::transform(signature_.outputs, types.begin(), [](DType dtype) { return word_type(dtype); });
    out_ = add_output<Buffer<>>("out", types, rank);
  }

  void generate() {
    const std::vector<Var> position = strided_position();  // (column, row)
    std::vector<Expr> values;
    schedules::ElementwiseStages stages{.out = *out_,
                                        .operands = {},
                                        .column = position[0],
                                        .in_place = in_place,
                                        .widest = widest_type(),
                                        .cost = formula_.cost,
                                        .broadcast = signature_.broadcast,
                                        .tuned = is_all_float32()};
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      values.push_back(decode(signature_.inputs[i], (*inputs_[i])(position)));
      stages.operands.push_back(*inputs_[i]);
    }
    std::vector<Expr> results = formula_
                                    .result({.dtype = signature_.inputs[0],
                                             .inputs = values,
                                             .x = values[0],
                                             .y = values.size() > 1 ? values[1] : Expr(),
                                             .constant_bits = {constant0, constant1, constant2},
                                             .position = position})
                                    .values;
    if (results.size() != signature_.outputs.size()) {
      throw std::logic_error("the formula needs a value for each output");
    }
    std::ranges::transform(signature_.outputs, results, results.begin(), encode);
    stages.out(position) = Halide::Tuple(results);

    for (Halide::ImageParam& input : stages.operands) {
      start_at_zero(input);
      if (is_for_gpu() || inputs_.size() > 1) allow_any_stride(input);
    }
    for (Halide::OutputImageParam& output : stages.out.output_buffers()) {
      if (is_for_gpu()) allow_any_stride(output);
    }
    start_at_zero(stages.out.output_buffers()[0]);  // Halide gives the other outputs the bounds of the first.
    apply_schedule(stages);
  }

 private:
  [[nodiscard]] std::vector<DType> all_dtypes() const {
    std::vector<DType> all = signature_.outputs;
    all.insert(all.end(), signature_.inputs.begin(), signature_.inputs.end());
    return all;
  }
  [[nodiscard]] Halide::Type widest_type() const {
    return compute_type(
        std::ranges::max(all_dtypes(), {}, [](DType dtype) { return compute_type(dtype).bits(); }));
  }
  [[nodiscard]] bool is_all_float32() const {
    return std::ranges::all_of(all_dtypes(), [](DType dtype) { return dtype == DType::float32; });
  }

  Signature signature_;
  Formula formula_;
  std::vector<Input<Buffer<>>*> inputs_;
  Output<Buffer<>>* out_ = nullptr;
};

/// The dtypes of the tensors of `op`, in the variant for `dtype`. A tensor that is declared with one dtype
/// keeps it.
/// Optional tensors are left out, so that the kernel stays as it is when its operator gains one.
Signature signature_of(const decl::Op& op, DType dtype) {
  Signature signature;
  for (const decl::Input& input : op.inputs) {
    if (!input.optional) signature.inputs.push_back(input.dtypes.size() == 1 ? input.dtypes[0] : dtype);
  }
  for (const decl::Output& output : op.outputs) {
    if (!output.optional) signature.outputs.push_back(output.dtype.value_or(dtype));
  }
  return signature;
}

}  // namespace

void add_elementwise(Kernel& kernel, std::vector<Key> keys, const Signature& signature,
                     const Formula& formula) {
  while (kernel.outputs.size() < signature.outputs.size()) {
    kernel.outputs.push_back("out" + std::to_string(kernel.outputs.size()));
  }
  kernel.add_as<Elementwise>(std::move(keys), signature, formula);
}

Kernel elementwise(const decl::Op& op, const std::function<Formula(DType)>& formula_for) {
  const auto varying = std::ranges::find_if(op.inputs, [](const decl::Input& input) {
    return input.dtypes.size() > 1 && input.same_dtype_as.empty();
  });
  Kernel kernel{op.name};
  for (const DType dtype : (varying != op.inputs.end() ? *varying : op.inputs[0]).dtypes) {
    add_elementwise(kernel, {key_of(dtype)}, signature_of(op, dtype), formula_for(dtype));
  }
  return kernel;
}

Kernel elementwise(const decl::Op& op, const Formula& formula) {
  return elementwise(op, [&](DType) { return formula; });
}

Formula unary(const std::function<Expr(const Expr&)>& result, Cost cost) {
  return {cost, [=](const Operands& in) { return result(in.x); }};
}

Formula binary(const std::function<Expr(const Expr&, const Expr&)>& result, Cost cost) {
  return {cost, [=](const Operands& in) { return result(in.x, in.y); }};
}

}  // namespace raglan::gen

#include "generators/kernel/elementwise.h"

namespace raglan::gen {
namespace {

class Elementwise : public KernelGenerator<Elementwise> {
 public:
  Elementwise(DType from, DType to, Formula formula) : from_(from), to_(to), formula_(std::move(formula)) {}

  // Every elementwise kernel has these arguments, used or not, so that one host routine launches them all.
  Input<Buffer<>> x{"x"};  // (column, row)
  Input<Buffer<>> y{"y"};
  Input<std::uint64_t> constant0{"constant0"};
  Input<std::uint64_t> constant1{"constant1"};
  Input<std::uint64_t> constant2{"constant2"};
  Input<bool> in_place{"in_place"};
  Output<Buffer<>> out{"out"};

  void configure() {
    x.set_type(word_type(from_));
    y.set_type(word_type(y_dtype()));
    out.set_type(word_type(to_));
    set_strided_rank(x, y, out);
  }

  void generate() {
    const std::vector<Var> position = strided_position();
    const Operands operands{.dtype = from_,
                            .x = decode(from_, x(position)),
                            .y = decode(y_dtype(), y(position)),
                            .constant_bits = {constant0, constant1, constant2},
                            .position = position};
    out(position) = encode(to_, formula_.result(operands));

    start_at_zero(x, y, out);
    schedules::ElementwiseStages stages{
        .out = out,
        .operands = {x},
        .column = position[0],
        .width = out.width(),
        .x_stride = {},
        .y_stride = {},
        .in_place = in_place,
        .widest = compute_type(compute_type(from_).bits() > compute_type(to_).bits() ? from_ : to_),
        .cost = formula_.cost,
        .tuned = from_ == DType::float32 && to_ == DType::float32};
    if (formula_.operands == 2) {
      stages.operands.push_back(y);
      stages.x_stride = x.dim(0).set_stride(Expr()).stride();
      stages.y_stride = y.dim(0).set_stride(Expr()).stride();
    }
    if (is_for_gpu()) allow_any_stride(x, out);
    apply_schedule(stages);
  }

 private:
  [[nodiscard]] DType y_dtype() const { return formula_.y_dtype.value_or(from_); }

  DType from_, to_;
  Formula formula_;
};

}  // namespace

void add_elementwise(Kernel& kernel, std::vector<Key> keys, DType from, DType to, const Formula& formula) {
  kernel.add_as<Elementwise>(std::move(keys), from, to, formula);
}

Kernel elementwise(const decl::Op& op, const std::function<Formula(DType)>& formula_for) {
  Kernel kernel{op.name};
  for (const DType dtype : op.inputs[0].dtypes) {
    add_elementwise(kernel, {key_of(dtype)}, dtype, dtype, formula_for(dtype));
  }
  return kernel;
}

Kernel elementwise(const decl::Op& op, const Formula& formula) {
  return elementwise(op, [&](DType) { return formula; });
}

Formula unary(const std::function<Expr(const Expr&)>& result, Cost cost) {
  return {1, cost, [=](const Operands& in) { return result(in.x); }};
}

Formula binary(const std::function<Expr(const Expr&, const Expr&)>& result, Cost cost) {
  return {2, cost, [=](const Operands& in) { return result(in.x, in.y); }};
}

Expr libm(const std::string& name, const Expr& x, const Expr& y) {
  using Halide::Internal::Call;
  return Call::make(x.type(), x.type().bits() == 32 ? name + "f" : name, {x, y}, Call::PureExtern);
}

}  // namespace raglan::gen

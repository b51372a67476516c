// The recurrent cells as training runs them, on all the rows of one time step: forward, and backward. The
// backward kernel takes the inputs of the forward one, and computes the activations again.
#include "generators/kernels/rnn/cells.h"
#include "schedules/rnn/stages.h"

namespace raglan::gen {
namespace {

using Halide::Tuple;

template <class Self>
class TimeStepKernel : public CellKernel<Self> {
 public:
  using CellKernel<Self>::CellKernel;

  Halide::GeneratorInput<Halide::Buffer<void, 3>> from_input{"from_input"};  // (unit, gate, row)
  Halide::GeneratorInput<Halide::Buffer<void, 3>> from_state{"from_state"};
  Halide::GeneratorInput<Halide::Buffer<void, 2>> state{"state"};  // (unit, row)
  Halide::GeneratorInput<Halide::Buffer<void, 3>> extra{"extra"};  // (unit, index, row)

 protected:
  void set_types(auto&... others) {
    const auto set = [&](auto&... inputs) { (inputs.set_type(word_type(this->dtype_)), ...); };
    set(from_input, from_state, state, extra, others...);
  }

  void schedule_step(const Halide::Func& out) {
    start_at_zero(from_input, from_state, state, extra, out.output_buffers()[0]);
    this->apply_schedule(schedules::TimeStepStages{
        {out, unit, this->has_default_activations(), this->dtype_ == DType::float32}});
  }

  const Halide::Var unit{"unit"}, row{"row"};
};

class CellForward : public TimeStepKernel<CellForward> {
 public:
  using TimeStepKernel::TimeStepKernel;

  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    set_types();
    out.set_type({word_type(dtype_), word_type(dtype_)});
  }

  void generate() {
    const Tuple next = next_state(
        {.from_input = [&](const Expr& place) { return from_input(unit, inside(from_input, 1, place), row); },
         .from_state = [&](int gate) { return decode(dtype_, from_state(unit, gate, row)); },
         .state = state(unit, row),
         .extra = [&](int index) { return extra(unit, index, row); }});
    out(unit, row) = Tuple(next[0], has_second() ? next[1] : Halide::undef(word_type(dtype_)));
    schedule_step(out);
  }
};

/// Turns the gradients of a cell's two results into those of its four inputs. The gates are in the kernels'
/// own order.
class CellBackward : public TimeStepKernel<CellBackward> {
 public:
  using TimeStepKernel::TimeStepKernel;

  Input<Buffer<void, 2>> first_grad{"first_grad"};  // (unit, row)
  Input<Buffer<void, 2>> second_grad{"second_grad"};
  // What the next step sends back: through its GEMM, and through its `state`.
  Input<Buffer<void, 2>> through_gemm{"through_gemm"};
  Input<Buffer<void, 2>> through_state{"through_state"};
  Output<Buffer<void, 3>> out{"out"};  // (unit, gate, row)

  void configure() {
    set_types(first_grad, second_grad, through_gemm, through_state);
    out.set_type(std::vector(4, word_type(dtype_)));
  }

  void generate() {
    const Var gate("gate");
    const auto word_for = [&](const std::vector<Expr>& values) {
      if (values.empty()) return Halide::undef(word_type(dtype_));
      return encode(dtype_, values.size() == 1 ? values[0] : mux(gate, values));
    };
    const Gradients all = gradients();
    out(unit, gate, row) = {word_for(all.from_input), word_for(all.from_state), word_for(all.state),
                            word_for(all.extra)};

    std::vector<Halide::OutputImageParam> buffers = Func(out).output_buffers();
    buffers[0].dim(1).set_extent(gates_of(cell_));
    buffers[2].dim(1).set_stride(0);
    start_at_zero(first_grad, second_grad, through_gemm, through_state);
    schedule_step(out);
  }

 private:
  /// Each has a value for each gate, or one value, or none if it is not stored. Those of `from_state` are
  /// stored only for the GRUs, whose GEMMs do not read the gradient of `from_input` as it is.
  struct Gradients {
    std::vector<Expr> from_input, from_state{}, state{}, extra{};
  };

  /// An activation's result, from which its slope follows.
  struct Activated {
    Activated(const Expr& which, const Expr& x) : which(which), value(activate_gate(which, x)) {}

    /// Returns the gradient of the activation's input.
    [[nodiscard]] Expr back(const Expr& g) const {
      const Expr rest = literal(value.type(), 1) - value;
      return select(is_activation(which, "sigmoid"), g * (value * rest), is_activation(which, "tanh"),
                    g * (rest + value * rest), is_activation(which, "relu"),
                    select(value > 0, g, literal(g.type(), 0)), g);
    }

    Expr which, value;
  };

  [[nodiscard]] Expr at(const Input<Buffer<void, 2>>& input) const {
    return decode(dtype_, input(unit, row));
  }
  [[nodiscard]] Expr at(const Input<Buffer<void, 3>>& input, int index) const {
    return decode(dtype_, input(unit, index, row));
  }
  [[nodiscard]] Expr sum(int gate) const { return at(from_input, gate) + at(from_state, gate); }
  [[nodiscard]] Expr h_grad() const { return at(first_grad) + at(through_gemm); }

  [[nodiscard]] Gradients of_lstm() const {
    const bool has_peepholes = cell_ == Cell::peephole_lstm;
    const auto with_peephole = [&](const Expr& x, int index, const Expr& factor) {
      return has_peepholes ? x + at(extra, index) * factor : x;
    };
    const Expr old_c = at(state);
    const Activated i(gate_activation, with_peephole(sum(0), 0, old_c));
    const Activated f(gate_activation, with_peephole(sum(1), 1, old_c));
    const Activated g(candidate_activation, sum(2));
    const Expr c = f.value * old_c + i.value * g.value;
    const Activated o(gate_activation, with_peephole(sum(3), 2, c));
    const Activated squashed(cell_activation, c);

    const Expr o_grad = o.back(h_grad() * squashed.value);
    const Expr c_grad =
        with_peephole(at(second_grad) + at(through_state) + squashed.back(h_grad() * o.value), 2, o_grad);
    const Expr i_grad = i.back(c_grad * g.value);
    const Expr f_grad = f.back(c_grad * old_c);
    Gradients all{.from_input = {i_grad, f_grad, g.back(c_grad * i.value), o_grad},
                  .state = {with_peephole(with_peephole(c_grad * f.value, 0, i_grad), 1, f_grad)}};
    if (has_peepholes) all.extra = {i_grad * old_c, f_grad * old_c, o_grad * c};
    return all;
  }

  /// The gradients of a GRU's z, candidate and old state, which its new state blends.
  struct Blend {
    Expr z, candidate, state;
  };
  [[nodiscard]] Blend of_blend(const Expr& z, const Expr& candidate) const {
    const Expr g = h_grad() + at(through_state);
    const Expr rest = literal(z.type(), 1) - z;
    return {g * select(z_scales_state, at(state) - candidate, candidate - at(state)),
            g * select(z_scales_state, rest, z), g * select(z_scales_state, z, rest)};
  }

  [[nodiscard]] Gradients of_gru() const {
    const Activated r(gate_activation, sum(0));
    const Activated z(gate_activation, sum(1));
    const Activated n(candidate_activation, at(from_input, 2) + r.value * at(from_state, 2));
    const Blend blend = of_blend(z.value, n.value);
    const Expr n_grad = n.back(blend.candidate);
    const Expr r_grad = r.back(n_grad * at(from_state, 2));
    const Expr z_grad = z.back(blend.z);
    return {{r_grad, z_grad, n_grad}, {r_grad, z_grad, n_grad * r.value}, {blend.state}};
  }

  [[nodiscard]] Gradients of_gru_reset() const {
    const Activated r(gate_activation, sum(0));
    const Activated z(gate_activation, sum(1));
    const std::vector sums{r.back(at(first_grad) * at(state)), z.back(at(second_grad))};
    return {sums, sums, {at(through_state) + at(first_grad) * r.value}};
  }

  [[nodiscard]] Gradients of_gru_update() const {
    const Activated n(candidate_activation, sum(0));
    const Blend blend = of_blend(at(extra, 0), n.value);
    const Expr n_grad = n.back(blend.candidate);
    return {{n_grad}, {n_grad}, {blend.state}, {blend.z}};
  }

  [[nodiscard]] Gradients gradients() const {
    switch (cell_) {
      case Cell::lstm:
      case Cell::peephole_lstm: return of_lstm();
      case Cell::gru: return of_gru();
      case Cell::gru_reset: return of_gru_reset();
      case Cell::gru_update: return of_gru_update();
      case Cell::plain: break;
    }
    return {{Activated(candidate_activation, sum(0)).back(h_grad())}};
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel backward = for_each_cell<CellBackward>("cell_backward");
  backward.outputs = {"from_input_grad", "from_state_grad", "state_grad", "extra_grad"};
  return {for_each_cell<CellForward>("cell_forward"), backward};
}

}  // namespace raglan::gen

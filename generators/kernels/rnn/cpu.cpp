// A recurrent cell on the CPU, for one row whose GEMM results are still in cache.
#include "generators/kernels/rnn/cells.h"
#include "schedules/rnn/stages.h"

namespace raglan::gen {
namespace {

class UpdateState : public CellKernel<UpdateState> {
 public:
  using CellKernel::CellKernel;

  Input<Buffer<void, 2>> from_input{"from_input"};  // (unit, gate)
  Input<Buffer<void, 2>> from_state{"from_state"};
  Input<Buffer<void, 1>> state{"state"};
  Input<Buffer<void, 2>> extra{"extra"};
  Output<Buffer<void, 1>> out{"out"};  // The second output may be the same memory as `state`.

  void configure() {
    const Halide::Type word = word_type(dtype_);
    from_input.set_type(word);
    from_state.set_type(word);
    state.set_type(word);
    extra.set_type(word);
    out.set_type({word, word});
  }

  void generate() {
    const Var unit("unit");
    Halide::Func next("next");
    next(unit) = next_state(
        {.from_input = [&](const Expr& place) { return from_input(unit, inside(from_input, 1, place)); },
         .from_state = [&](int gate) { return decode(dtype_, from_state(unit, gate)); },
         .state = state(unit),
         .extra = [&](int index) { return extra(unit, index); }});
    out(unit) = Tuple(next(unit)[0], has_second() ? next(unit)[1] : Halide::undef(word_type(dtype_)));

    start_at_zero(from_input, from_state, state, extra, Halide::Func(out).output_buffers()[0]);
    apply_schedule(schedules::CellStages{out, unit, has_default_activations(), dtype_ == DType::float32});
  }
};

}  // namespace

std::vector<Kernel> kernels() { return {for_each_cell<UpdateState>("update_state")}; }

}  // namespace raglan::gen

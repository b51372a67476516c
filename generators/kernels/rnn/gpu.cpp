// One time step on a GPU. The GEMM on the state and the cell run in a single launch.
#include "generators/kernels/gemm/tiled_sums.h"
#include "generators/kernels/rnn/cells.h"

namespace raglan::gen {
namespace {

/// One row of `ranked`, which is (rank, field) with the longest sequence first. The fields are the sequence's
/// index, its first row and its last row.
struct Ranked {
  Ranked(const Halide::ImageParam& ranked, const Expr& rank, const Expr& is_reversed)
      : sequence(ranked(clamp_to_edge(ranked, 0, rank), 0)),
        start(ranked(clamp_to_edge(ranked, 0, rank), select(is_reversed, 2, 1))),
        end(ranked(clamp_to_edge(ranked, 0, rank), select(is_reversed, 1, 2))) {}

  Expr sequence, start, end;
};

/// A step has few rows, so its tiles are small, to give the GPU enough of them.
constexpr schedules::TileShape step_tile{
    .threads_across = 16, .threads_down = 16, .columns_per_thread = 1, .rows_per_thread = 1, .depth = 32};

class RnnStepGpu : public CellKernel<RnnStepGpu> {
 public:
  using CellKernel::CellKernel;

  Input<Buffer<int, 2>> ranked{"ranked"};  // The sequences that reach this step.
  Input<int> step{"step"};
  Input<bool> is_reversed{"is_reversed"};
  // How many steps ago `operand` was computed. For `state` that is always 1. A tensor from before the first
  // step is an initial state, and has one row for each sequence.
  Input<int> operand_steps_back{"operand_steps_back"};
  Input<Buffer<void, 2>> operand{"operand"};
  Input<Buffer<void, 3>> weights{"weights"};  // (unit, gate, k)
  Input<Buffer<void, 2>> bias{"bias"};
  Input<Buffer<void, 3>> from_input{"from_input"};  // (unit, gate, row)
  Input<Buffer<void, 2>> state{"state"};
  Input<Buffer<void, 3>> extra{"extra"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    const Halide::Type word = word_type(dtype_);
    operand.set_type(word);
    weights.set_type(word);
    bias.set_type(word);
    from_input.set_type(word);
    state.set_type(word);
    extra.set_type(word);
    out.set_type({word, word});
  }

  void generate() {
    const auto row_of = [&](const Expr& rank, const Expr& age) {
      const Ranked own(ranked, rank, is_reversed);
      return select(step < age, own.sequence, own.start + select(is_reversed, age - step, step - age));
    };
    const schedules::TiledSums tiled = tiled_sums(
        step_tile, operand.width(), weights.width(),
        [&](const LaneIndex& k, const Expr& rank, const Expr& /*batch*/) {
          return decode(dtype_, operand(k.in(operand), inside(operand, 1, row_of(rank, operand_steps_back))));
        },
        [&](const LaneIndex& unit, const Expr& gate, const Expr& k, const Expr& /*batch*/) {
          return decode(dtype_, weights(unit.in(weights), gate, inside(weights, 2, k)));
        });

    const Var unit = tiled.column;
    const Var rank = tiled.row;
    const Expr row = row_of(rank, 0);
    Func next("next");
    next(unit, rank) = next_state(
        {.from_input =
             [&](const Expr& place) {
               return from_input(unit, inside(from_input, 1, place), inside(from_input, 2, row));
             },
         .from_state =
             [&](int gate) { return decode(dtype_, bias(unit, gate)) + tiled.sums(unit, gate, rank, 0); },
         .state = state(unit, inside(state, 1, row_of(rank, 1))),
         .extra = [&](int index) { return extra(unit, index, inside(extra, 2, row)); }});
    const Expr nothing = Halide::undef(word_type(dtype_));
    out(unit, Var()) = Tuple(nothing, nothing);
    const RDom each(0, ranked.width(), "each");
    out(unit, inside(Func(out).output_buffers()[0], 1, row_of(each, 0))) =
        Tuple(next(unit, each)[0], has_second() ? next(unit, each)[1] : nothing);

    start_at_zero(ranked, operand, weights, bias, from_input, state, extra, Func(out).output_buffers()[0]);
    apply_schedule(
        schedules::RnnStepGpuStages{{tiled, gates_of(cell_), next, out, {has_default_activations()}}, each});
  }
};

/// Copies each sequence's final state from the row where the sequence ended.
class StoreFinalStates : public KernelGenerator<StoreFinalStates> {
 public:
  explicit StoreFinalStates(DType /*dtype*/) {}

  Input<Buffer<int, 2>> ranked{"ranked"};
  Input<bool> is_reversed{"is_reversed"};
  Input<Buffer<std::uint32_t, 2>> states{"states"};
  Output<Buffer<std::uint32_t, 2>> out{"out"};

  void generate() {
    const Var unit("unit");
    const RDom rank(0, ranked.width(), "rank");
    const Ranked own(ranked, rank, is_reversed);
    out(unit, Var()) = Halide::undef<std::uint32_t>();
    out(unit, inside(out, 1, own.sequence)) = states(unit, inside(states, 1, own.end));

    start_at_zero(ranked, states, out);
    apply_schedule(schedules::FinalStateStages{out, unit, rank});
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel final_states{"store_final_states"};
  final_states.add<StoreFinalStates>(DType::float32);
  return {for_each_cell<RnnStepGpu>("rnn_step_gpu"), final_states};
}

}  // namespace raglan::gen

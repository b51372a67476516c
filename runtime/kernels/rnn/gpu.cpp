// A GPU multiplies a pass's whole input at once, and then steps all the sequences together, longest first.
// Whatever a step leaves for the next is stored at its row.
#include "generators/kernels/rnn/constants.h"
#include "kernels/rnn_step_gpu.h"
#include "kernels/store_final_states.h"
#include "runtime/device/tables.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/gemm/gemm.h"
#include "runtime/kernels/rnn/job.h"

namespace raglan::gpu {
namespace {

using recurrent::Job;
using recurrent::Pass;
using recurrent::RnnConfig;
using recurrent::Strided;

/// The sequences that have rows, longest first.
class Ranked {
 public:
  Ranked(const Context& context, const LodLevel& sequences) : table_(context, listed(sequences)) {}

  /// Those that are longer than `step`: for each, its number, its first row and its last.
  [[nodiscard]] Buffer alive_at(std::int64_t step) const {
    const auto alive =
        std::ranges::partition_point(lengths_, [&](std::int64_t length) { return length > step; });
    return Buffer::rows_of(table_.span().data(), {alive - lengths_.begin(), 1}, {3, std::ssize(lengths_)});
  }

 private:
  Numbers listed(const LodLevel& sequences) {
    std::vector<std::int64_t> memory(2 * sequences.entries());
    const std::span<const std::int64_t> order = recurrent::ranked(sequences, memory.data());
    Numbers numbers(3 * order.size());
    for (std::size_t rank = 0; const std::int64_t sequence : order) {
      lengths_.push_back(static_cast<std::int32_t>(sequences.length(sequence)));
      numbers[rank] = static_cast<std::int32_t>(sequence);
      numbers[rank + order.size()] = sequences.offsets32[sequence];
      numbers[rank++ + 2 * order.size()] = sequences.offsets32[sequence + 1] - 1;
    }
    return numbers;
  }

  Numbers lengths_;
  Table table_;
};

class Stepper {
 public:
  Stepper(const Context& context, const Job& job)
      : context_(context),
        job_(job),
        config_(job.stack.config),
        size_(size_of(config_.dtype)),
        ranked_(cached<Ranked>(job.sequences.device_plans, {}, context, job.sequences)),
        zeros_(context, config_.dtype, 4, std::max(config_.hidden, config_.state())),
        between_(context, job.bytes_between()),
        from_input_(context, config_.dtype, config_.given_places ? 0 : job.out.count,
                    config_.gates() * config_.hidden),
        halfway_(context, config_.dtype, config_.has_halfway() ? job.out.count : 0, config_.hidden),
        kept_(context, config_.dtype,
              gates_of(config_.cell) % 2 == 0 && job.cells == nullptr ? job.out.count : 0, config_.hidden) {}

  void run() const {
    gpu::fill_elements(context_, 0, zeros_.rows.tensor());
    job_.start(context_);
    for (std::int64_t layer = 0; layer < config_.layers; ++layer) {
      for (int direction = 0; direction < config_.directions; ++direction) {
        run(job_.pass(layer, direction, between_.data(), zeros_.rows.data));
      }
    }
  }

 private:
  /// One launch of a step. Those of its rows that are null are zeros.
  struct Part {
    Cell cell;
    int first_gate = 0;
    Strided operand;
    int operand_age = 0;
    Matrix weights, bias{};
    Strided from_input{}, state{}, extra{};
    Strided first, second{};
    GateActivation candidate;
  };

  void run(const Pass& pass) const {
    const auto& weights = pass.weights;
    if (!config_.given_places) {
      Gemm{.x = pass.x, .weights = weights.input, .bias = weights.input_bias.data, .out = from_input_.rows}
          .run(context_);
    }
    const Strided halfway = Strided::of(halfway_.rows);
    const Strided kept{job_.cells != nullptr ? job_.cells : kept_.rows.data, kept_.rows.row_bytes()};

    for (std::int64_t step = 0; step < job_.sequences.longest; ++step) {
      const Strided h = step == 0 ? pass.h_0 : pass.out;
      Part part{.cell = config_.cell,
                .operand = h,
                .operand_age = 1,
                .weights = weights.state,
                .bias = weights.state_bias,
                .from_input = Strided::of(config_.given_places ? pass.x : from_input_.rows),
                .state = !config_.has_c() ? h
                         : step == 0      ? pass.c_0
                                          : kept,
                .extra = {weights.peepholes.data},
                .first = config_.has_halfway() ? halfway : pass.out,
                .second = kept,
                .candidate = config_.candidate};
      launch(pass, step, part, config_.hidden);
      if (config_.cell == Cell::gru_reset) {
        part.cell = Cell::gru_blend;
        part.first_gate = 2;
        part.operand = halfway;
        part.operand_age = 0;
        part.extra = kept;
        part.first = pass.out;
        launch(pass, step, part, config_.hidden);
      } else if (config_.projection > 0) {
        launch(pass, step,
               {.cell = Cell::plain,
                .operand = halfway,
                .weights = weights.projection,
                .first = pass.out,
                .candidate = GateActivation::identity},
               config_.projection);
      }
    }
    keep(pass, pass.out, pass.h_n, config_.state());
    keep(pass, kept, pass.c_n, config_.hidden);
  }

  void launch(const Pass& pass, std::int64_t step, const Part& part, std::int64_t units) const {
    if (units == 0) return;
    const auto or_zeros = [&](const std::byte* data, std::int64_t offset = 0) {
      return data != nullptr ? data + offset * size_ : zeros_.rows.data;
    };
    const auto rows = [&](Strided of, std::int64_t width) {
      return Buffer(or_zeros(of.data), size_, {width, 1}, {any_row, of.stride / size_});
    };
    const auto gates = [&](Strided of) {
      return Buffer(or_zeros(of.data), size_, {units, 1}, {4, units}, {any_row, of.stride / size_});
    };
    const Matrix& weights = part.weights;
    const std::int64_t first = part.first_gate * units;
    Launcher{context_}(kernels::rnn_step_gpu(config_.dtype, part.cell),
                       {.places = config_.places(part.first_gate),
                        .gate_activation = static_cast<int>(config_.gate),
                        .candidate_activation = static_cast<int>(part.candidate),
                        .cell_activation = static_cast<int>(config_.output),
                        .update_keeps = config_.update_keeps,
                        .ranked = ranked_->alive_at(step),
                        .step = static_cast<int>(step),
                        .is_reversed = pass.is_reversed,
                        .operand_age = part.operand_age,
                        .operand = rows(part.operand, weights.depth),
                        .weights = Buffer(or_zeros(weights.data, first), size_, {units, 1}, {4, units},
                                          {weights.depth, weights.k_stride}),
                        .bias = Buffer(or_zeros(part.bias.data, first), size_, {units, 1}, {4, units}),
                        .from_input = gates(part.from_input),
                        .state = rows(part.state, units),
                        .extra = gates(part.extra),
                        .first = rows(part.first, units),
                        .second = rows(part.second, units)});
  }

  void keep(const Pass& pass, Strided states, Strided final, std::int64_t width) const {
    if (final.data == nullptr || width == 0) return;
    Launcher{context_}(kernels::store_final_states(config_.dtype),
                       {.ranked = ranked_->alive_at(0),
                        .is_reversed = pass.is_reversed,
                        .states = Buffer(states.data, size_, {width, 1}, {any_row, states.stride / size_}),
                        .out = Buffer(final.data, size_, {width, 1}, {any_row, final.stride / size_})});
  }

  /// The kernels find their rows in a table, so a buffer's height means nothing to them.
  static constexpr std::int64_t any_row = max_extent;

  const Context& context_;
  const Job& job_;
  const RnnConfig& config_;
  int size_;
  std::shared_ptr<const Ranked> ranked_;
  ScratchRows zeros_;
  Scratch<std::byte> between_;
  ScratchRows from_input_, halfway_;
  ScratchRows kept_;  ///< An LSTM's c, or z between the halves of a step.
};

}  // namespace

void run_rnn(const Context& context, const Job& job) { Stepper(context, job).run(); }

}  // namespace raglan::gpu

// For each layer and direction, a GPU runs the input GEMM for all rows at once, and then advances all the
// sequences one time step at a time, longest first. The state that a step passes to the next is stored at
// that step's row.
#include "generators/kernels/rnn/variants.h"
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

/// A table on the device of the non-empty sequences, longest first.
class SequenceTable {
 public:
  SequenceTable(const Context& context, const LodLevel& sequences)
      : table_(context, build_table(sequences)) {}

  /// Returns the index, first row and last row of each sequence that is longer than `step`.
  [[nodiscard]] Buffer alive_at(std::int64_t step) const {
    const auto alive =
        std::ranges::partition_point(lengths_, [&](std::int64_t length) { return length > step; });
    return Buffer::rows_of(table_.span().data(), {alive - lengths_.begin(), 1}, {3, std::ssize(lengths_)});
  }

 private:
  Numbers build_table(const LodLevel& sequences) {
    std::vector<std::int64_t> memory(2 * sequences.entries());
    const std::span<const std::int64_t> order = recurrent::nonempty_longest_first(sequences, memory.data());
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

class GpuRnn {
 public:
  GpuRnn(const Context& context, const Job& job)
      : context_(context),
        job_(job),
        config_(job.stack.config),
        size_(size_of(config_.dtype)),
        sequence_table_(cached<SequenceTable>(job.sequences.device_plans, {}, context, job.sequences)),
        zeros_(context, config_.dtype, 4, std::max(config_.hidden, config_.state())),
        interlayer_(context, job.interlayer_bytes()),
        from_input_(context, config_.dtype, config_.precomputed_gates ? 0 : job.out.count,
                    config_.gates() * config_.hidden),
        intermediate_(context, config_.dtype, config_.has_second_gemm() ? job.out.count : 0, config_.hidden),
        carry_(
            context, config_.dtype,
            (config_.has_c() || config_.cell == Cell::gru_reset) && job.cells == nullptr ? job.out.count : 0,
            config_.hidden) {}

  void run() const {
    gpu::fill_elements(context_, 0, zeros_.rows.tensor());
    job_.init_final_states(context_);
    for (std::int64_t layer = 0; layer < config_.layers; ++layer) {
      for (int direction = 0; direction < config_.directions; ++direction) {
        run(job_.pass(layer, direction, interlayer_.data(), zeros_.rows.data));
      }
    }
  }

 private:
  /// The arguments of one kernel launch within a time step. An input whose data is null is read as zeros.
  struct Part {
    Cell cell;
    int first_gate = 0;
    Strided operand;
    int operand_steps_back = 0;
    Matrix weights, bias{};
    Strided from_input{}, state{}, extra{};
    Strided first, second{};
    GateActivation candidate;
  };

  void run(const Pass& pass) const {
    const auto& weights = pass.weights;
    if (!config_.precomputed_gates) {
      Gemm{.x = pass.x, .weights = weights.input, .bias = weights.input_bias.data, .out = from_input_.rows}
          .run(context_);
    }
    const Strided intermediate = Strided::of(intermediate_.rows);
    const Strided carry{job_.cells != nullptr ? job_.cells : carry_.rows.data, carry_.rows.row_bytes()};

    for (std::int64_t step = 0; step < job_.sequences.longest; ++step) {
      const Strided h = step == 0 ? pass.h_0 : pass.out;
      Part part{.cell = config_.cell,
                .operand = h,
                .operand_steps_back = 1,
                .weights = weights.state,
                .bias = weights.state_bias,
                .from_input = Strided::of(config_.precomputed_gates ? pass.x : from_input_.rows),
                .state = !config_.has_c() ? h
                         : step == 0      ? pass.c_0
                                          : carry,
                .extra = {weights.peepholes.data},
                .first = config_.has_second_gemm() ? intermediate : pass.out,
                .second = carry,
                .candidate = config_.candidate};
      launch(pass, step, part, config_.hidden);
      if (config_.cell == Cell::gru_reset) {
        part.cell = Cell::gru_update;
        part.first_gate = 2;
        part.operand = intermediate;
        part.operand_steps_back = 0;
        part.extra = carry;
        part.first = pass.out;
        launch(pass, step, part, config_.hidden);
      } else if (config_.projection > 0) {
        launch(pass, step,
               {.cell = Cell::plain,
                .operand = intermediate,
                .weights = weights.projection,
                .first = pass.out,
                .candidate = GateActivation::identity},
               config_.projection);
      }
    }
    store_final_states(pass, pass.out, pass.h_n, config_.state());
    store_final_states(pass, carry, pass.c_n, config_.hidden);
  }

  void launch(const Pass& pass, std::int64_t step, const Part& part, std::int64_t units) const {
    if (units == 0) return;
    const auto or_zeros = [&](const std::byte* data, std::int64_t offset = 0) {
      return data != nullptr ? data + offset * size_ : zeros_.rows.data;
    };
    const auto rows = [&](Strided of, std::int64_t width) {
      return Buffer(or_zeros(of.data), size_, {width, 1}, {unbounded_rows, of.stride / size_});
    };
    const auto gates = [&](Strided of) {
      return Buffer(or_zeros(of.data), size_, {units, 1}, {4, units}, {unbounded_rows, of.stride / size_});
    };
    const Matrix& weights = part.weights;
    const std::int64_t first = part.first_gate * units;
    Launcher{context_}(kernels::rnn_step_gpu(config_.dtype, part.cell),
                       {.gate_order_bits = config_.gate_order_bits(part.first_gate),
                        .gate_activation = static_cast<int>(config_.gate),
                        .candidate_activation = static_cast<int>(part.candidate),
                        .cell_activation = static_cast<int>(config_.output),
                        .z_scales_state = config_.z_scales_state,
                        .ranked = sequence_table_->alive_at(step),
                        .step = static_cast<int>(step),
                        .is_reversed = pass.is_reversed,
                        .operand_steps_back = part.operand_steps_back,
                        .operand = rows(part.operand, weights.k_size),
                        .weights = Buffer(or_zeros(weights.data, first), size_, {units, 1}, {4, units},
                                          {weights.k_size, weights.k_stride}),
                        .bias = Buffer(or_zeros(part.bias.data, first), size_, {units, 1}, {4, units}),
                        .from_input = gates(part.from_input),
                        .state = rows(part.state, units),
                        .extra = gates(part.extra),
                        .first = rows(part.first, units),
                        .second = rows(part.second, units)});
  }

  void store_final_states(const Pass& pass, Strided states, Strided final, std::int64_t width) const {
    if (final.data == nullptr || width == 0) return;
    Launcher{context_}(
        kernels::store_final_states(config_.dtype),
        {.ranked = sequence_table_->alive_at(0),
         .is_reversed = pass.is_reversed,
         .states = Buffer(states.data, size_, {width, 1}, {unbounded_rows, states.stride / size_}),
         .out = Buffer(final.data, size_, {width, 1}, {unbounded_rows, final.stride / size_})});
  }

  /// The kernels look their rows up in a table, so they ignore a buffer's row count.
  static constexpr std::int64_t unbounded_rows = max_extent;

  const Context& context_;
  const Job& job_;
  const RnnConfig& config_;
  int size_;
  std::shared_ptr<const SequenceTable> sequence_table_;
  ScratchRows zeros_;
  Scratch<std::byte> interlayer_;
  ScratchRows from_input_, intermediate_;
  ScratchRows carry_;  ///< An LSTM's c, or a GRU's z between the two halves of a step.
};

}  // namespace

void run_rnn(const Context& context, const Job& job) { GpuRnn(context, job).run(); }

}  // namespace raglan::gpu

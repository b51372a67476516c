#include "runtime/kernels/rnn/scheduler.h"

#include "generators/kernels/gemm/panel_constants.h"
#include "generators/kernels/rnn/variants.h"
#include "kernels/update_state.h"

namespace raglan::recurrent {
namespace {

/// The input GEMM runs on about this many rows at a time: enough to amortize loading its weights, and few
/// enough that its output is still in cache when the steps read it.
constexpr std::int64_t rows_ahead = 96;

struct CellPointers {
  std::byte* state;
  std::byte* extra;
  std::byte* first;
  std::byte* second;
};

std::int64_t row_before(const Pass& pass, std::int64_t row) { return pass.is_reversed ? row + 1 : row - 1; }

}  // namespace

RnnScheduler::RnnScheduler(const Job& job, std::int64_t slots, Threads step_threads, Arena& memory)
    : job_(job),
      config_(job.stack.config),
      slots_(slots),
      max_entries_(round_up(std::min(rows_ahead, job.out.count), slots)),
      element_size_(size_of(config_.dtype)),
      step_threads_(step_threads),
      gemm_(config_.dtype),
      copy_(element_size_),
      slot_(memory.take<StepEntry>(slots)),
      entries_(memory.take<StepEntry>(max_entries_)),
      step_ends_(memory.take<std::int32_t>(max_entries_)),
      addresses_(memory.take<Address>(max_entries_)),
      converted_(memory.take(job.stack.converted_bytes(max_entries_))) {
  const auto rows = [&](std::int64_t count, std::int64_t width) {
    // The stride avoids multiples of 4 kB, which would map all the rows to the same cache sets.
    const std::int64_t stride = width * element_size_ | cache_line;
    return Strided{memory.take(count * stride), stride};
  };
  const std::int64_t gate = job.stack.gate_stride;
  from_input_ = rows(config_.precomputed_gates ? 0 : max_entries_, config_.gates() * gate);
  from_state_ = rows(slots, std::max(config_.gates() * gate, round_up(config_.projection, panel_lanes)));
  intermediate_ = rows(config_.has_second_gemm() ? slots : 0, gate);
  carry_ = rows(slots, gate);
}

void RnnScheduler::run(const Pass& pass, SequenceQueue& queue) {
  std::fill_n(slot_, slots_, StepEntry{});
  while (const std::int64_t steps = plan_steps(pass, queue)) {
    if (!config_.precomputed_gates) {
      const std::int64_t rows = step_ends_[steps - 1];
      for (std::int64_t i = 0; i < rows; ++i) addresses_[i] = address_of(pass.x.row(entries_[i].row));
      const Weights weights{pass.weights.input, pass.low_precision.input.get(), pass.weights.input_bias.data};
      convert_rows(rows, weights);
      split_units(config_.hidden,
                  [&](Units units) { multiply(rows, weights, {0, config_.gates()}, units, from_input_); });
    }
    for (std::int64_t begin = 0; const std::int64_t end : std::span(step_ends_, steps)) {
      take_step(pass, {entries_ + std::exchange(begin, end), entries_ + end});
      gemm_.reverse_column_order();
    }
  }
}

std::int64_t RnnScheduler::plan_steps(const Pass& pass, SequenceQueue& queue) {
  const std::span<const std::int32_t> offsets = job_.sequences.offsets32;
  std::int64_t steps = 0;
  for (std::int32_t count = 0; count + slots_ <= max_entries_; step_ends_[steps++] = count) {
    const std::int32_t before = count;
    for (std::int32_t slot = 0; slot < slots_; ++slot) {
      StepEntry& next = slot_[slot];
      if (next.rows_left == 0) {
        if (queue.taken.load(std::memory_order_relaxed) >= queue.order.size()) continue;
        const std::size_t rank = queue.taken.fetch_add(1, std::memory_order_relaxed);
        if (rank >= queue.order.size()) continue;
        const std::int64_t sequence = queue.order[rank];
        const auto [begin, end] = std::pair(offsets[sequence], offsets[sequence + 1]);
        next = {sequence, pass.is_reversed ? end - 1 : begin, end - begin, slot, true};
      }
      entries_[count++] = next;
      next = {next.sequence, next.row + (pass.is_reversed ? -1 : 1), next.rows_left - 1, slot, false};
    }
    if (count == before) break;
  }
  return steps;
}

void RnnScheduler::take_step(const Pass& pass, Step step) {
  for (std::size_t i = 0; i < step.size(); ++i) addresses_[i] = address_of(old_h(pass, step[i]));
  if (config_.has_c()) {
    lstm_step(pass, step);
  } else {
    gru_or_plain_step(pass, step);
  }
  if (config_.projection > 0) project(pass, step);
  for (const StepEntry& entry : step) {
    if (entry.rows_left > 1 || pass.h_n.data == nullptr) continue;
    copy_row(pass.out.row(entry.row), pass.h_n.row(entry.sequence), config_.state());
  }
}

std::byte* RnnScheduler::old_h(const Pass& pass, const StepEntry& entry) {
  return entry.is_first ? pass.h_0.row(entry.sequence) : pass.out.row(row_before(pass, entry.row));
}

void RnnScheduler::lstm_step(const Pass& pass, Step step) const {
  const Strided cells{job_.cells, config_.hidden * element_size_};
  multiply_and_update(pass, step, config_.cell, 0, [&](const StepEntry& entry, std::int64_t i) {
    const auto c_at = [&](std::int64_t row) {
      return cells.data != nullptr ? cells.row(row) : carry_.row(entry.slot);
    };
    const bool is_final = entry.rows_left == 1 && pass.c_n.data != nullptr;
    return CellPointers{entry.is_first ? pass.c_0.row(entry.sequence) : c_at(row_before(pass, entry.row)),
                        pass.weights.peepholes.data,
                        config_.projection > 0 ? intermediate_.row(i) : pass.out.row(entry.row),
                        is_final ? pass.c_n.row(entry.sequence) : c_at(entry.row)};
  });
}

void RnnScheduler::gru_or_plain_step(const Pass& pass, Step step) {
  const bool resets_first = config_.cell == Cell::gru_reset;
  if (resets_first) {
    multiply_and_update(pass, step, Cell::gru_reset, 0, [&](const StepEntry& entry, std::int64_t i) {
      return CellPointers{old_h(pass, entry), nullptr, intermediate_.row(i), carry_.row(entry.slot)};
    });
    use_intermediate_as_operand(step);
  }
  multiply_and_update(pass, step, resets_first ? Cell::gru_update : config_.cell, resets_first ? 2 : 0,
                      [&](const StepEntry& entry, std::int64_t /*i*/) {
                        std::byte* const z = carry_.row(entry.slot);
                        return CellPointers{old_h(pass, entry), z, pass.out.row(entry.row), z};
                      });
}

void RnnScheduler::project(const Pass& pass, Step step) {
  use_intermediate_as_operand(step);
  const Weights weights{pass.weights.projection, pass.low_precision.projection.get(), nullptr};
  convert_rows(std::ssize(step), weights);
  split_units(config_.projection, [&](Units units) {
    multiply(std::ssize(step), weights, {0, 1}, units, from_state_);
    const std::int64_t offset = units.first * element_size_;
    for (std::int64_t i = 0; i < std::ssize(step); ++i) {
      copy_row(from_state_.row(i) + offset, pass.out.row(step[i].row) + offset, units.count);
    }
  });
}

void RnnScheduler::use_intermediate_as_operand(Step step) {
  for (std::int64_t i = 0; i < std::ssize(step); ++i) addresses_[i] = address_of(intermediate_.row(i));
}

void RnnScheduler::copy_row(std::byte* from, std::byte* to, std::int64_t width) const {
  copy_({from, element_size_, {width, 1}, {1, 0}}, {to, element_size_, {width, 1}, {1, 0}});
}

void RnnScheduler::multiply_and_update(const Pass& pass, Step step, Cell cell, int first_gate,
                                       const auto& pointers_for) const {
  const Weights weights{pass.weights.state, pass.low_precision.state.get(), pass.weights.state_bias.data};
  convert_rows(std::ssize(step), weights);
  split_units(config_.hidden, [&](Units units) {
    multiply(std::ssize(step), weights, {first_gate, gates_of(cell)}, units, from_state_);
    update(pass, step, cell, first_gate, units, pointers_for);
  });
}

// A thread gets the same hidden units at every step, so its part of the weights stays in its own cache.
void RnnScheduler::split_units(std::int64_t width, const auto& work) const {
  const int parts = step_threads_.workers(ceil_div(width, strip_columns), 1);
  if (parts == 1) {
    work(Units{0, width});
    return;
  }
  const std::int64_t each = round_up(ceil_div(width, parts), strip_columns);
  step_threads_.split(ceil_div(width, each), 1, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    work(Units{begin * each, std::min(end * each, width) - begin * each});
  });
}

void RnnScheduler::convert_rows(std::int64_t rows, const Weights& weights) const {
  if (weights.low_precision != nullptr) {
    weights.low_precision->convert({addresses_, addresses_ + rows}, converted_);
  }
}

void RnnScheduler::multiply(std::int64_t rows, const Weights& weights, Units gates, Units units,
                            Strided out) const {
  const std::int64_t gate_stride = job_.stack.gate_stride;
  const std::int64_t width = round_up(units.count, panel_lanes);
  const std::int64_t at_once = width == gate_stride ? gates.count : 1;
  const std::int64_t gemm_count = gates.count / at_once;
  for (std::int64_t index = 0; index < gemm_count; ++index) {
    const std::int64_t first =
        (gates.first + gemm_.ordered_index(index, gemm_count)) * gate_stride + units.first;
    const std::byte* const bias = weights.bias != nullptr ? weights.bias + first * element_size_ : nullptr;
    std::byte* const to = out.data + first * element_size_;
    if (weights.low_precision != nullptr) {
      weights.low_precision->multiply({.x = converted_,
                                       .rows = rows,
                                       .columns = {first, at_once * width},
                                       .bias = bias,
                                       .activation = Activation::identity,
                                       .out = to,
                                       .out_stride = out.stride / element_size_,
                                       .is_reversed = gemm_.is_reversed()});
    } else {
      gemm_.multiply({addresses_, rows, 1, weights.matrix.k_size},
                     weights.matrix.columns(first, at_once * width), bias, Activation::identity, to,
                     out.stride / element_size_);
    }
  }
}

void RnnScheduler::update(const Pass& pass, Step step, Cell cell, int first_gate, Units units,
                          const auto& pointers_for) const {
  const auto kernel = kernels::update_state(config_.dtype, cell);
  const std::int64_t gate_stride = job_.stack.gate_stride;
  const auto gates = [&](std::int64_t stride) {
    return Buffer(nullptr, element_size_, {units.count, 1}, {4, stride});
  };
  const auto row = [&] { return Buffer(nullptr, element_size_, units.count); };
  Buffer from_input = gates(config_.precomputed_gates ? config_.hidden : gate_stride);
  Buffer from_state = gates(gate_stride);
  Buffer extra = gates(gate_stride);
  Buffer state = row();
  Buffer first = row();
  Buffer second = row();
  const int order = config_.gate_order_bits(first_gate);
  const std::int64_t offset = units.first * element_size_;

  for (std::int64_t i = 0; const StepEntry& entry : step) {
    const CellPointers at = pointers_for(entry, i);
    std::byte* const input =
        config_.precomputed_gates ? pass.x.row(entry.row) : from_input_.row(&entry - entries_);
    kernel({.gate_order_bits = order,
            .gate_activation = static_cast<int>(config_.gate),
            .candidate_activation = static_cast<int>(config_.candidate),
            .cell_activation = static_cast<int>(config_.output),
            .z_scales_state = config_.z_scales_state,
            .from_input = from_input.rebind(input + offset),
            .from_state =
                from_state.rebind(from_state_.row(i++) + first_gate * gate_stride * element_size_ + offset),
            .state = state.rebind(at.state + offset),
            .extra = extra.rebind((at.extra != nullptr ? at.extra : at.state) + offset),
            .first = first.rebind(at.first + offset),
            .second = second.rebind(at.second + offset)});
  }
}

}  // namespace raglan::recurrent

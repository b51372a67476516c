#include "runtime/recurrent/walker.h"

#include "kernels/update_state.h"

namespace raglan::recurrent {
namespace {

/// The input's product is taken for about this many rows at a time: enough to pay for fetching its weights,
/// and few enough that the steps find it in cache.
constexpr std::int64_t rows_ahead = 96;

struct CellPlaces {
  std::byte* state;
  std::byte* extra;
  std::byte* first;
  std::byte* second;
};

std::int64_t row_before(const Pass& pass, std::int64_t row) { return pass.is_reversed ? row + 1 : row - 1; }

}  // namespace

Walker::Walker(const Job& job, std::int64_t slots, Threads helpers, Carver& memory)
    : job_(job),
      design_(job.stack.design),
      slots_(slots),
      most_visits_(rounded_up(std::min(rows_ahead, job.out.count), slots)),
      element_size_(size_of(design_.dtype)),
      helpers_(helpers),
      tiles_(design_.dtype),
      copy_(element_size_),
      slot_(memory.take<Visit>(slots)),
      visits_(memory.take<Visit>(most_visits_)),
      step_ends_(memory.take<std::int32_t>(most_visits_)),
      addresses_(memory.take<Address>(most_visits_)) {
  const auto rows = [&](std::int64_t count, std::int64_t width) {
    // Rows that are a multiple of 4 kB apart would crowd into the same sets of the cache.
    const std::int64_t stride = width * element_size_ | cache_line;
    return Strided{memory.take(count * stride), stride};
  };
  const std::int64_t gate = job.stack.gate_stride;
  from_input_ = rows(design_.given_places ? 0 : most_visits_, design_.gates() * gate);
  from_state_ = rows(slots, std::max(design_.gates() * gate, rounded_up(design_.projection, panel_lanes)));
  halfway_ = rows(design_.has_halfway() ? slots : 0, gate);
  kept_ = rows(slots, gate);
}

void Walker::walk(const Pass& pass, Waiting& waiting) {
  std::fill_n(slot_, slots_, Visit{});
  while (const std::int64_t steps = plan_steps(pass, waiting)) {
    if (!design_.given_places) {
      const std::int64_t rows = step_ends_[steps - 1];
      for (std::int64_t i = 0; i < rows; ++i) addresses_[i] = address_of(pass.x.row(visits_[i].row));
      share_units(design_.hidden, [&](Units units) {
        multiply(rows, pass.weights.input, pass.weights.input_bias, {0, design_.gates()}, units, from_input_);
      });
    }
    for (std::int64_t begin = 0; const std::int64_t end : std::span(step_ends_, steps)) {
      take_step(pass, {visits_ + std::exchange(begin, end), visits_ + end});
      tiles_.turn_around();
    }
  }
}

std::int64_t Walker::plan_steps(const Pass& pass, Waiting& waiting) {
  const std::span<const std::int32_t> offsets = job_.sequences.offsets32;
  std::int64_t steps = 0;
  for (std::int32_t count = 0; count + slots_ <= most_visits_; step_ends_[steps++] = count) {
    const std::int32_t before = count;
    for (std::int32_t slot = 0; slot < slots_; ++slot) {
      Visit& next = slot_[slot];
      if (next.rows_left == 0) {
        if (waiting.taken.load(std::memory_order_relaxed) >= waiting.order.size()) continue;
        const std::size_t rank = waiting.taken.fetch_add(1, std::memory_order_relaxed);
        if (rank >= waiting.order.size()) continue;
        const std::int64_t sequence = waiting.order[rank];
        const auto [begin, end] = std::pair(offsets[sequence], offsets[sequence + 1]);
        next = {sequence, pass.is_reversed ? end - 1 : begin, end - begin, slot, true};
      }
      visits_[count++] = next;
      next = {next.sequence, next.row + (pass.is_reversed ? -1 : 1), next.rows_left - 1, slot, false};
    }
    if (count == before) break;
  }
  return steps;
}

void Walker::take_step(const Pass& pass, Step step) {
  for (std::size_t i = 0; i < step.size(); ++i) addresses_[i] = address_of(old_h(pass, step[i]));
  if (design_.has_c()) {
    remember(pass, step);
  } else {
    blend(pass, step);
  }
  if (design_.projection > 0) project(pass, step);
  for (const Visit& visit : step) {
    if (visit.rows_left > 1 || pass.h_n.data == nullptr) continue;
    copy_row(pass.out.row(visit.row), pass.h_n.row(visit.sequence), design_.state());
  }
}

std::byte* Walker::old_h(const Pass& pass, const Visit& visit) {
  return visit.is_first ? pass.h_0.row(visit.sequence) : pass.out.row(row_before(pass, visit.row));
}

void Walker::remember(const Pass& pass, Step step) const {
  const Strided cells{job_.cells, design_.hidden * element_size_};
  multiply_and_update(pass, step, design_.cell, 0, [&](const Visit& visit, std::int64_t i) {
    const auto c_at = [&](std::int64_t row) {
      return cells.data != nullptr ? cells.row(row) : kept_.row(visit.slot);
    };
    const bool is_final = visit.rows_left == 1 && pass.c_n.data != nullptr;
    return CellPlaces{visit.is_first ? pass.c_0.row(visit.sequence) : c_at(row_before(pass, visit.row)),
                      pass.weights.peepholes.data,
                      design_.projection > 0 ? halfway_.row(i) : pass.out.row(visit.row),
                      is_final ? pass.c_n.row(visit.sequence) : c_at(visit.row)};
  });
}

void Walker::blend(const Pass& pass, Step step) {
  const bool resets_first = design_.cell == Cell::gru_reset;
  if (resets_first) {
    multiply_and_update(pass, step, Cell::gru_reset, 0, [&](const Visit& visit, std::int64_t i) {
      return CellPlaces{old_h(pass, visit), nullptr, halfway_.row(i), kept_.row(visit.slot)};
    });
    turn_to_halfway(step);
  }
  multiply_and_update(pass, step, resets_first ? Cell::gru_blend : design_.cell, resets_first ? 2 : 0,
                      [&](const Visit& visit, std::int64_t /*i*/) {
                        std::byte* const z = kept_.row(visit.slot);
                        return CellPlaces{old_h(pass, visit), z, pass.out.row(visit.row), z};
                      });
}

void Walker::project(const Pass& pass, Step step) {
  turn_to_halfway(step);
  share_units(design_.projection, [&](Units units) {
    multiply(std::ssize(step), pass.weights.projection, {}, {0, 1}, units, from_state_);
    const std::int64_t offset = units.first * element_size_;
    for (std::int64_t i = 0; i < std::ssize(step); ++i) {
      copy_row(from_state_.row(i) + offset, pass.out.row(step[i].row) + offset, units.count);
    }
  });
}

void Walker::turn_to_halfway(Step step) {
  for (std::int64_t i = 0; i < std::ssize(step); ++i) addresses_[i] = address_of(halfway_.row(i));
}

void Walker::copy_row(std::byte* from, std::byte* to, std::int64_t width) const {
  copy_({from, element_size_, {width, 1}, {1, 0}}, {to, element_size_, {width, 1}, {1, 0}});
}

void Walker::multiply_and_update(const Pass& pass, Step step, Cell cell, int first_gate,
                                 const auto& places) const {
  share_units(design_.hidden, [&](Units units) {
    multiply(std::ssize(step), pass.weights.state, pass.weights.state_bias, {first_gate, gates_of(cell)},
             units, from_state_);
    update(pass, step, cell, first_gate, units, places);
  });
}

// Each helper has the same units at every step, and so keeps its part of the weights in its own cache.
void Walker::share_units(std::int64_t width, const auto& work) const {
  const int parts = helpers_.workers(parts_in(width, strip_columns), 1);
  if (parts == 1) {
    work(Units{0, width});
    return;
  }
  const std::int64_t each = rounded_up(parts_in(width, parts), strip_columns);
  helpers_.split(parts_in(width, each), 1, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    work(Units{begin * each, std::min(end * each, width) - begin * each});
  });
}

void Walker::multiply(std::int64_t rows, const Matrix& weights, const Matrix& bias, Units gates, Units units,
                      Strided out) const {
  const std::int64_t gate_stride = job_.stack.gate_stride;
  const std::int64_t width = rounded_up(units.count, panel_lanes);
  const std::int64_t at_once = width == gate_stride ? gates.count : 1;
  const std::int64_t products = gates.count / at_once;
  for (std::int64_t index = 0; index < products; ++index) {
    const std::int64_t first = (gates.first + tiles_.in_turn(index, products)) * gate_stride + units.first;
    tiles_.multiply({addresses_, rows, 1, weights.depth}, weights.columns(first, at_once * width),
                    bias.data != nullptr ? bias.data + first * element_size_ : nullptr, Activation::identity,
                    out.data + first * element_size_, out.stride / element_size_);
  }
}

void Walker::update(const Pass& pass, Step step, Cell cell, int first_gate, Units units,
                    const auto& places) const {
  const auto kernel = kernels::update_state(design_.dtype, cell);
  const std::int64_t gate_stride = job_.stack.gate_stride;
  const auto gates = [&](std::int64_t stride) {
    return Buffer(nullptr, element_size_, {units.count, 1}, {4, stride});
  };
  const auto row = [&] { return Buffer(nullptr, element_size_, units.count); };
  Buffer from_input = gates(design_.given_places ? design_.hidden : gate_stride);
  Buffer from_state = gates(gate_stride);
  Buffer extra = gates(gate_stride);
  Buffer state = row();
  Buffer first = row();
  Buffer second = row();
  const int order = design_.places(first_gate);
  const std::int64_t offset = units.first * element_size_;

  for (std::int64_t i = 0; const Visit& visit : step) {
    const CellPlaces at = places(visit, i);
    std::byte* const input = design_.given_places ? pass.x.row(visit.row) : from_input_.row(&visit - visits_);
    kernel(order, static_cast<int>(design_.gate), static_cast<int>(design_.candidate),
           static_cast<int>(design_.output), design_.update_keeps, from_input.over(input + offset),
           from_state.over(from_state_.row(i++) + first_gate * gate_stride * element_size_ + offset),
           state.over(at.state + offset), extra.over((at.extra != nullptr ? at.extra : at.state) + offset),
           first.over(at.first + offset), second.over(at.second + offset));
  }
}

}  // namespace raglan::recurrent

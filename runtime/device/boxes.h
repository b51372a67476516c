// Cuts a loop nest into the boxes of `gpu_rank` dimensions that strided GPU kernels take.
#pragma once

#include <algorithm>
#include <bit>

#include "generators/support/constants.h"
#include "runtime/core/lod_levels.h"
#include "runtime/core/tensor_internals.h"
#include "runtime/dispatch/loop_nest.h"

namespace raglan::gpu {

using Loop = LoopNest::Loop;

/// The part of a loop nest that one kernel launch covers.
struct Box {
  std::array<Loop, gpu_rank> loops;
  std::array<std::byte*, LoopNest::max_operands> data;
  std::array<int, LoopNest::max_operands> sizes;

  [[nodiscard]] std::int64_t points() const {
    std::int64_t count = 1;
    for (const Loop& loop : loops) count *= loop.extent;
    return count;
  }

  [[nodiscard]] Box moved(const Loop& loop, std::int64_t steps) const {
    Box box = *this;
    for (int i = 0; i < LoopNest::max_operands; ++i) box.data[i] += steps * loop.strides[i] * sizes[i];
    return box;
  }
};

/// One operand of a box, as a kernel's argument.
class BoxOperand {
 public:
  BoxOperand(const Box& box, int index) {
    for (int d = 0; d < gpu_rank; ++d) {
      dimensions_[d] = {0, static_cast<std::int32_t>(box.loops[d].extent),
                        static_cast<std::int32_t>(box.loops[d].strides[index])};
    }
    buffer_.host = reinterpret_cast<std::uint8_t*>(box.data[index]);
    buffer_.dimensions = gpu_rank;
    buffer_.dim = dimensions_.data();
  }
  BoxOperand(const BoxOperand&) = delete;
  BoxOperand& operator=(const BoxOperand&) = delete;

  operator halide_buffer_t*() { return &buffer_; }

 private:
  std::array<halide_dimension_t, gpu_rank> dimensions_;
  halide_buffer_t buffer_{};
};

/// Where to split the longest loop, or 0 if the box needs only one launch.
inline std::int64_t split_point(const Box& box, std::int64_t longest) {
  constexpr std::int64_t widest_vector = 16;
  constexpr std::int64_t worth_two_launches = 1 << 20;
  if (box.points() > max_extent) return static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(longest - 1));
  // A short tail would stop the whole launch from using vector loads and stores, so it gets its own launch.
  const bool has_tail =
      box.points() == longest && longest >= worth_two_launches && longest % widest_vector != 0;
  return has_tail ? longest / widest_vector * widest_vector : 0;
}

void split_into_launches(Box box, std::span<const Loop> outside, const auto& visit) {
  if (!outside.empty()) {
    for (std::int64_t i = 0; i < outside[0].extent; ++i) {
      split_into_launches(box.moved(outside[0], i), outside.subspan(1), visit);
    }
    return;
  }
  const auto longest = std::ranges::max_element(box.loops, {}, &Loop::extent) - box.loops.begin();
  if (const std::int64_t cut = split_point(box, box.loops[longest].extent); cut > 0) {
    Box rest = box.moved(box.loops[longest], cut);
    rest.loops[longest].extent -= cut;
    box.loops[longest].extent = cut;
    split_into_launches(box, {}, visit);
    split_into_launches(rest, {}, visit);
  } else {
    visit(box);
  }
}

/// The kernel runs the columns, the rows and the longest of the other loops. The host runs the remaining
/// loops, and any loop whose strides do not fit in 32 bits.
void for_each_box(const LoopNest& nest, const auto& visit) {
  std::array<Loop, max_rank> all{};
  const std::span loops(all.begin(), std::ranges::copy(nest.loops(), all.begin()).out);
  if (loops.size() > gpu_rank) std::ranges::stable_sort(loops.subspan(2), std::greater(), &Loop::extent);
  const auto fitting = std::ranges::stable_partition(loops, &Loop::fits_kernel).begin() - loops.begin();
  const std::int64_t inside = std::min<std::int64_t>(fitting, gpu_rank);

  Box box{.loops = {}, .data = nest.data(), .sizes = nest.element_sizes()};
  box.loops.fill({1, {}});
  std::ranges::copy(loops.first(inside), box.loops.begin());
  split_into_launches(box, loops.subspan(inside), visit);
}

}  // namespace raglan::gpu

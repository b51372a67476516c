#include "runtime/core/sequence_checks.h"

#include <algorithm>

#include "runtime/core/lod_levels.h"
#include "runtime/core/refuse.h"

namespace raglan {

void check_same_sequences(std::string_view name, const Lod& lod, std::string_view other_name,
                          const Lod& other_lod) {
  if (lod.empty() || other_lod.empty()) return;
  const LodLevel& level = last_level(lod);
  const LodLevel& other = last_level(other_lod);
  if (&level == &other || level.offsets == other.offsets) return;
  check_as_many_sequences(name, lod, other_name, other_lod);
  const std::int64_t sequence =
      std::ranges::mismatch(level.offsets, other.offsets).in1 - level.offsets.begin() - 1;
  refuse(StatusCode::invalid_lod, "the LoDs differ: sequence {} has {} row{s} in {}, but {} in {}", sequence,
         level.length(sequence), name, other.length(sequence), other_name);
}

void check_as_many_sequences(std::string_view name, const Lod& lod, std::string_view other_name,
                             const Lod& other_lod) {
  if (lod.sequences() != other_lod.sequences()) {
    refuse(StatusCode::invalid_lod, "the LoD of {} has {} sequence{s}, but that of {} has {}", name,
           lod.sequences(), other_name, other_lod.sequences());
  }
}

void check_last_axis_is_dense(const Tensor& x, std::string_view advice) {
  if (x.rank() == 1 && !x.lod().empty()) {
    refuse(StatusCode::invalid_lod,
           "x has rank 1 and a LoD, so its last axis runs across all the sequences; {}", advice);
  }
}

void check_negative_axis_is_dense(const Tensor& x, std::int64_t axis, std::string_view sequence_op) {
  if (axis == -x.rank() && !x.lod().empty()) {
    refuse(StatusCode::invalid_lod,
           "axis {} is dimension 0 of a tensor with a LoD, so it runs across all the sequences; use {} for "
           "each sequence, or axis 0 for all the rows",
           axis, sequence_op);
  }
}

}  // namespace raglan

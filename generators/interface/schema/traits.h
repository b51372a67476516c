// The properties by which tests choose the operators that a check applies to. Most operators declare none.
#pragma once

namespace raglan::decl {

/// A function whose special cases the contract spells out, and which has a contract test of its own.
enum class Math { other, softmax, log_softmax, division, floor_division, floor_modulo, power };

struct Traits {
  Math math = Math::other;
  /// It combines any number of elements into one, as a sum or a maximum does. Long sums must stay accurate.
  bool reduces = false;
  /// Its inputs `x` and `y` broadcast against each other.
  bool broadcasts = false;
  /// Running each sequence alone and concatenating the results does not give the batch's result.
  bool mixes_sequences = false;
  /// The size of its result depends on the longest sequence.
  bool pads_to_longest = false;
  /// Its values depend on the LoD's outer levels, and not only on the last level.
  bool reads_outer_levels = false;
  /// Its input `y` may hold the offsets of a LoD level, which it must validate.
  bool takes_offsets = false;
  /// Its integer inputs are plain values. By default they are indices, and one out of range must be refused.
  bool integers_are_values = false;
  /// A negative index counts from the end.
  bool indexes_from_end = false;
  /// It orders its input by value, so a NaN moves instead of propagating.
  bool sorts = false;
  /// It plans its launches from the elements of an input, although its result's size does not depend on them.
  bool waits_for_gpu = false;
  /// Every element of its result has the same value.
  bool fills = false;
  /// A negative input gives NaN, so its workloads use positive numbers.
  bool needs_positive_input = false;
  /// The test with over 2^31 elements leaves it out, because its sample would take too much memory or its
  /// result does not end with the rows of the last sequence.
  bool skips_huge_test = false;
};

}  // namespace raglan::decl

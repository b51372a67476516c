#pragma once

#include "tests/support/expect.h"

namespace raglan::test {

/// Checks that each sequence of the input `x` gives the same values alone as in its batch.
inline void expect_independent_sequences(Case call) {
  const Array batch = std::get<Array>(call.inputs.at("x"));
  const Array together = output_of(call);
  const Ints& offsets = batch.lod.back();
  Array one_by_one = together.without_rows();
  one_by_one.lod = together.lod;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    Array sequence = batch.without_rows();
    for (std::int64_t row = offsets[s]; row < offsets[s + 1]; ++row) sequence.append_row(batch, row);
    sequence.lod = {{0, sequence.rows()}};
    call.inputs["x"] = sequence;
    const Array alone = output_of(call);
    for (std::int64_t row = 0; row < alone.rows(); ++row) one_by_one.append_row(alone, row);
  }
  EXPECT_TRUE(matches(one_by_one, together)) << call.op << " of " << batch.spec();
}

}  // namespace raglan::test

#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Halide stores the values of a tuple one by one unless it sees that one reads another, and it does not look
/// inside calls, which all strict arithmetic is. This shows it those reads, and takes them out again later.
void keep_tuple_updates_whole(const Halide::Pipeline& pipeline);

}  // namespace raglan::gen

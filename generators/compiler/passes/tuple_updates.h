#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Makes each tuple update read all its old values before it stores a new one. Halide stores the values one
/// by one unless it sees that one reads another, and it misses reads inside calls, which is what strict
/// arithmetic becomes. This adds dummy reads that Halide does see, and removes them after lowering. Lowering
/// throws if they were lost on the way.
void keep_tuple_updates_whole(const Halide::Pipeline& pipeline);

}  // namespace raglan::gen

// The enums that pick variants of the shared kernels. `Kernel::add` finds these beside them.
#pragma once

#include "generators/kernel/kernel.h"
#include "runtime/launch/constants.h"

namespace raglan {

inline gen::Key key_of(Reduction reduction) {
  return gen::enum_key("Reduction", {"sum", "max", "min", "max_with_index", "log_sum_exp"}, reduction);
}
inline gen::Key key_of(StepMove move) {
  return gen::enum_key("StepMove", {"out_of_batch", "into_batch"}, move);
}
inline gen::Key key_of(BagWeights weights) { return gen::enum_key("BagWeights", {"none", "given"}, weights); }
inline gen::Key key_of(CopyWalk walk) {
  return gen::enum_key("CopyWalk", {"along_rows", "transposing"}, walk);
}

inline gen::Key key_of(TeamInput input) { return gen::enum_key("TeamInput", {"rows", "blocks"}, input); }
inline gen::Key key_of(RowMap map) { return gen::enum_key("RowMap", {"by_runs", "by_steps", "owners"}, map); }
inline gen::Key key_of(Spread spread) {
  return gen::enum_key("Spread", {"reversed", "repeated", "numbered", "windows"}, spread);
}
inline gen::Key key_of(Weighing weighing) {
  return gen::enum_key("Weighing", {"weights", "logarithms"}, weighing);
}
inline gen::Key key_of(Keys keys) { return gen::enum_key("Keys", {"all", "some"}, keys); }
inline gen::Key key_of(Search search) { return gen::enum_key("Search", {"every", "halving"}, search); }

inline gen::Key key_of(Distribution distribution) {
  return gen::enum_key("Distribution", {"uniform", "normal", "unit", "exponential"}, distribution);
}

inline gen::Key key_of(Windows windows) {
  return {"Windows", windows == Windows::one ? "short" : "long", static_cast<int>(windows)};
}
inline gen::Key key_of(PackedWidth width) {
  return {"PackedWidth", std::to_string(static_cast<int>(width)), static_cast<int>(width)};
}

}  // namespace raglan

// What the declarations of the operators that sort have in common.
#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const std::string order_rule =
    "Of equal values the earlier comes first, in either direction. NaN is larger than every number, and -0 "
    "equals 0.";

inline const Input sorted_column{.name = "x",
                                 .dtypes = numbers,
                                 .ranks = {1, 2},
                                 .needs_lod = true,
                                 .doc = "A column with all the sequences, end to end."};

inline const Attr largest_first{.name = "largest",
                                .type = AttrType::boolean,
                                .default_value = "true",
                                .doc = "Whether to take the largest values, or the smallest."};

inline Workloads sorting_workloads() {
  return {{sentences(), 1}, {graph(), 1}, {equal_lengths(64, 4096), 1}, {rows(1'000'000), 1}};
}

}  // namespace raglan::decl

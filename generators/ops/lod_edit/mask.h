// What `split_lod_tensor` and `merge_lod_tensor` have in common.
#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Input side_mask = host_column(
    "mask", "A column with a value for each entry of that level of `x`, or for each row if there is no LoD.",
    {DType::boolean});

inline const Attr masked_level{.name = "level",
                               .type = AttrType::integer,
                               .minimum = 0,
                               .default_value = "0",
                               .doc = "The level that `mask` is for."};

}  // namespace raglan::decl

#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

/// Rows go in tiles of `usual_tile`, unless one of up to `tallest_tile` takes them all. The registers limit
/// both.
inline const Space gemm_any{"product",
                            "any",
                            Side::cpu,
                            {task_kib(256),
                             {"tallest_tile", 12, {4, 6, 8, 12}},
                             {"usual_tile", 6, {2, 3, 4, 5, 6, 8, 12}},
                             {"widest_panels", 4, {1, 2, 4}},
                             {"terms_per_step", 1, {1, 2, 4}},
                             {"prefetch_terms", 0, {0, 4, 8, 16, 32}},
                             down_first()}};
inline const Space gemm_any_on_gpu{
    "product", "any", Side::gpu, {{"rows_each", 4, {1, 2, 4}}, block_threads()}};

}  // namespace raglan::tuning

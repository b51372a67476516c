#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space attention_any{"attention",
                                 "any",
                                 Backend::cpu,
                                 {task_kib(32), vectors_per_step(4, 4), {"keys_per_tile", 8, {2, 4, 8}}}};
inline const Space attention_any_on_gpu{"attention", "any", Backend::gpu, {block_threads()}};

}  // namespace raglan::tuning

#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space random_any{"random",
                              "any",
                              Backend::cpu,
                              {task_kib(64), vector_bytes(), {"groups_per_step", 4, powers_of_two(1, 16)}}};
inline const Space random_any_on_gpu{"random", "any", Backend::gpu, {block_threads()}};

}  // namespace raglan::tuning

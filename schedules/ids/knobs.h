#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space ids_marks{"ids", "marks", Backend::cpu, {task_kib(128), vectors_per_step(2, 4)}};
inline const Space ids_sums{"ids", "sums", Backend::cpu, {task_kib(128), vectors_per_step(1)}};
inline const Space ids_any_on_gpu{"ids", "any", Backend::gpu, {block_threads()}};

}  // namespace raglan::tuning

#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space edit_distance_any{"edit_distance", "any", Backend::cpu, {task_kib(32)}};
inline const Space edit_distance_any_on_gpu{"edit_distance", "any", Backend::gpu, {block_threads()}};

}  // namespace raglan::tuning

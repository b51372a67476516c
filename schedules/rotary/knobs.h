#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space rotary_any{"rotary", "any", Backend::cpu, {task_kib(128), vector_bytes()}};
inline const Space rotary_any_on_gpu{"rotary", "any", Backend::gpu, {block_threads()}};

}  // namespace raglan::tuning

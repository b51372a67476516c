#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space crf_any{"crf", "any", Backend::cpu, {task_kib(256)}};
inline const Space crf_any_on_gpu{"crf", "any", Backend::gpu, {block_threads()}};

}  // namespace raglan::tuning

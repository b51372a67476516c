#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space ctc_any{"ctc", "any", Backend::cpu, {task_kib(256)}};
inline const Space ctc_any_on_gpu{"ctc", "any", Backend::gpu, {block_threads()}};

}  // namespace raglan::tuning

#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space viterbi_any{"viterbi", "any", Backend::cpu, {task_kib(256), vectors_per_step(4, 4)}};
inline const Space viterbi_any_on_gpu{"viterbi", "any", Backend::gpu, {block_threads()}};

}  // namespace raglan::tuning

#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space row_conv_any{
    "row_conv", "any", Backend::cpu, {task_kib(512), vectors_per_step(8), down_first()}};
inline const Space row_conv_any_on_gpu{"row_conv", "any", Backend::gpu, {block_threads()}};

}  // namespace raglan::tuning

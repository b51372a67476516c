#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space elementwise_light{
    "elementwise",
    "light",
    Backend::cpu,
    {task_kib(256), streamed_mib(), vector_bytes(), vectors_per_step(2), prefetch_bytes(0)}};
inline const Space elementwise_heavy{
    "elementwise",
    "heavy",
    Backend::cpu,
    {task_kib(64), streamed_mib(), vector_bytes(), vectors_per_step(2), prefetch_bytes(0)}};
inline const Space elementwise_scalar{"elementwise", "scalar", Backend::cpu, {task_kib(16), streamed_mib()}};
inline const Space elementwise_any_on_gpu{"elementwise", "any", Backend::gpu, {block_threads()}};

}  // namespace raglan::tuning

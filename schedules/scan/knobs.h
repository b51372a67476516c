#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space scan_sums{"scan", "sums", Backend::cpu, {task_kib(128), vectors_per_step(4, 4)}};
inline const Space scan_column{"scan", "column", Backend::cpu, {task_kib(128)}};
inline const Space scan_running{
    "scan", "running", Backend::cpu, {task_kib(128), {"prefetch_rows", 32, {0, 8, 16, 32, 64}}}};
inline const Space scan_any_on_gpu{"scan", "any", Backend::gpu, {block_threads()}};

}  // namespace raglan::tuning

#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

/// The summing loop is bound by arithmetic, so it prefetches the rows whose maxima will be found next.
inline const Space softmax_rows{
    "softmax",
    "rows",
    Backend::cpu,
    {task_kib(32), prefetch_bytes(16 << 10, 256 << 10), {"vectors_per_step", 4, {2, 4, 8}}}};
inline const Space softmax_packed{
    "softmax",
    "packed",
    Backend::cpu,
    {task_kib(32), prefetch_bytes(128 << 10, 256 << 10), {"segments_per_group", 16, powers_of_two(16, 256)}}};

}  // namespace raglan::tuning

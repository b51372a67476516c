#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space segment_reduce_column{
    "segment_reduce",
    "column",
    Backend::cpu,
    {task_kib(128), {"segments_per_group", 128, powers_of_two(16, 256)}}};
inline const Space segment_reduce_narrow{
    "segment_reduce", "narrow", Backend::cpu, {task_kib(256), prefetch_bytes(2048)}};
/// Totals that need more than `max_registers` registers are held in L1.
inline const Space segment_reduce_wide{
    "segment_reduce",
    "wide",
    Backend::cpu,
    {task_kib(256), prefetch_bytes(2048), {"max_registers", 30, {0, 4, 8, 16, 24, 30}}}};
inline const Space segment_reduce_blocks{"segment_reduce", "blocks", Backend::cpu, {task_kib(64)}};
inline const Space segment_reduce_any_on_gpu{
    "segment_reduce",
    "any",
    Backend::gpu,
    {{"block_threads", 256, {256, 512}}, {"max_vectors", 16, powers_of_two(1, 32)}}};

}  // namespace raglan::tuning

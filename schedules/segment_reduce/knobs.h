#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space segment_reduce_column{
    "segment_reduce",
    "column",
    Side::cpu,
    {task_kib(128), {"segments_per_group", 128, powers_of_two(16, 256)}}};
inline const Space segment_reduce_narrow{
    "segment_reduce", "narrow", Side::cpu, {task_kib(256), prefetch_bytes(2048)}};
/// Totals that need more than `most_registers` live in L1.
inline const Space segment_reduce_wide{
    "segment_reduce",
    "wide",
    Side::cpu,
    {task_kib(256), prefetch_bytes(2048), {"most_registers", 30, {0, 4, 8, 16, 24, 30}}}};
inline const Space segment_reduce_blocks{"segment_reduce", "blocks", Side::cpu, {task_kib(64)}};
inline const Space segment_reduce_any_on_gpu{
    "segment_reduce",
    "any",
    Side::gpu,
    {{"block_threads", 256, {256, 512}}, {"most_vectors", 16, powers_of_two(1, 32)}}};

}  // namespace raglan::tuning

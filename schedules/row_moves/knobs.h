#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space row_moves_gather{"row_moves",
                                    "gather",
                                    Backend::cpu,
                                    {task_kib(256),
                                     streamed_mib(),
                                     vectors_per_step(4),
                                     {"rows_per_step", 4, powers_of_two(1, 16)},
                                     prefetch_bytes(1024)}};
inline const Space row_moves_steps{
    "row_moves",
    "steps",
    Backend::cpu,
    {task_kib(256), streamed_mib(), vectors_per_step(4), {"prefetch_steps", 1, {0, 1, 2, 4, 8}}}};
inline const Space row_moves_runs{
    "row_moves",
    "runs",
    Backend::cpu,
    {task_kib(256), streamed_mib(), prefetch_bytes(2048), {"prefetch_runs", 2, {0, 1, 2, 4}}}};
inline const Space row_moves_sequences{
    "row_moves", "sequences", Backend::cpu, {task_kib(256), streamed_mib(), vectors_per_step(4)}};
inline const Space row_moves_positions{"row_moves", "positions", Backend::cpu, {task_kib(128)}};
inline const Space row_moves_any_on_gpu{"row_moves", "any", Backend::gpu, {block_threads()}};

}  // namespace raglan::tuning

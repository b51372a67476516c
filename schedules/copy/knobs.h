#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space copy_rows{
    "copy", "rows", Backend::cpu, {task_kib(256), vectors_per_step(2), {"gathered_lanes", 4, {2, 4, 8, 16}}}};
inline const Space copy_transposed{
    "copy", "transposed", Backend::cpu, {{"block_side", 4, {4, 8, 16}}, down_first()}};
inline const Space copy_rows_on_gpu{"copy", "rows", Backend::gpu, {block_threads()}};
inline const Space copy_transposed_on_gpu{
    "copy", "transposed", Backend::gpu, {{"rows_at_once", 8, {1, 2, 4, 8, 16}}}};

}  // namespace raglan::tuning

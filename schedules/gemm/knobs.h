#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

/// Rows are taken in tiles of `tile_rows`, unless a single tile of up to `max_tile_rows` holds them all. The
/// number of registers limits both.
inline const Space gemm_any{"gemm",
                            "any",
                            Backend::cpu,
                            {task_kib(256),
                             {"max_tile_rows", 12, {4, 6, 8, 12}},
                             {"tile_rows", 6, {2, 3, 4, 5, 6, 8, 12}},
                             {"max_panels", 4, {1, 2, 4}},
                             {"k_unroll", 1, {1, 2, 4}},
                             {"prefetch_k", 0, {0, 4, 8, 16, 32}},
                             down_first()}};

inline std::vector<Knob> low_precision_knobs() {
  return {task_kib(128),
          {"max_tile_rows", 12, {4, 6, 8, 12}},
          {"tile_rows", 6, {2, 3, 4, 5, 6, 8, 12}},
          {"max_panels", 4, {1, 2, 4}},
          {"k_unroll", 1, {1, 2, 4}}};
}
inline const Space gemm_int8{"gemm", "int8", Backend::cpu, low_precision_knobs()};
inline const Space gemm_bfloat16{"gemm", "bfloat16", Backend::cpu, low_precision_knobs()};

/// With AMX, a tile of the output is one or two tile registers high, and one or two wide.
inline std::vector<Knob> amx_knobs() {
  return {task_kib(256), {"tile_rows", 32, {16, 32}}, {"max_panels", 2, {1, 2}}};
}
inline const Space gemm_int8_amx{"gemm", "int8_amx", Backend::cpu, amx_knobs()};
inline const Space gemm_bfloat16_amx{"gemm", "bfloat16_amx", Backend::cpu, amx_knobs()};

inline const Space gemm_any_on_gpu{
    "gemm", "any", Backend::gpu, {{"rows_per_thread", 4, {1, 2, 4}}, block_threads()}};

}  // namespace raglan::tuning

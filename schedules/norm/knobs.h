#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space norm_any{
    "norm", "any", Backend::cpu, {task_kib(64), {"rows_per_group", 8, powers_of_two(2, 16)}}};

}  // namespace raglan::tuning

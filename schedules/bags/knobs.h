#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space bags_any{
    "bags", "any", Backend::cpu, {task_kib(256), vectors_per_step(8, 16), prefetch_bytes(4096)}};

}  // namespace raglan::tuning

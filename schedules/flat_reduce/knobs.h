#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space flat_reduce_any{"flat_reduce", "any", Backend::cpu, {task_kib(256), vectors_per_step(1)}};

}  // namespace raglan::tuning

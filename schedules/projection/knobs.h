#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space projection_any{"projection", "any", Backend::cpu, {task_kib(64), vector_bytes()}};

}  // namespace raglan::tuning

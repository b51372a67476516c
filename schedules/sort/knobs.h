#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space sort_ranks{"sort", "ranks", Backend::cpu, {task_kib(64), vector_bytes()}};
inline const Space sort_least{"sort", "least", Backend::cpu, {task_kib(256)}};

}  // namespace raglan::tuning

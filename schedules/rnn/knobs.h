#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space rnn_any{"rnn", "any", Backend::cpu, {vectors_per_step(4), vector_bytes()}};

}  // namespace raglan::tuning

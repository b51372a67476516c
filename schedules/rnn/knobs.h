#pragma once

#include "schedules/tuning/space.h"

namespace raglan::tuning {

inline const Space rnn_any{"rnn", "any", Backend::cpu, {vectors_per_step(4), vector_bytes()}};
inline const Space rnn_any_on_gpu{"rnn", "any", Backend::gpu, {block_threads()}};

}  // namespace raglan::tuning

// The layers of a transformer, as plain loops.
#pragma once

#include "bench/plain_rearranging.h"

namespace raglan::bench::plain {

void gelu(const float* x, float* out, std::int64_t count);

// Each takes one row.
void softmax_row(const float* x, float* out, std::int64_t width);
void log_softmax_row(const float* x, float* out, std::int64_t width);
void layer_norm_row(const float* x, float* out, std::int64_t width);
void l2_normalize_row(const float* x, float* out, std::int64_t width);

/// `x` is the queries, the keys and the values.
void attend(Sequences x, std::int64_t depth, bool causal, float* out);

}  // namespace raglan::bench::plain

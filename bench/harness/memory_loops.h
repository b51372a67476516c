// Vector loops that only move memory. They measure the limit of a workload that is bound by memory.
#pragma once

#include <cstdint>

namespace raglan::bench {

std::uint32_t read_floats(const float* x, std::int64_t count);
void copy_floats(const float* x, float* out, std::int64_t count);
void fill_floats(float* out, std::int64_t count);

}  // namespace raglan::bench

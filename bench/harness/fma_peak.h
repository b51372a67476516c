#pragma once

#include <cstdint>

/// Does about `count` multiply-adds of `float32` in registers, as fast as one core can, and returns the exact
/// number.
extern "C" std::int64_t multiply_adds_at_peak(std::int64_t count);

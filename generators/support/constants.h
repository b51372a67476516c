// Constants that the kernels of every family share with the host code. A family's own constants are in its
// folder.
#pragma once

namespace raglan {

/// Kernels that take any strides have this many dimensions on a GPU.
inline constexpr int gpu_rank = 4;

}  // namespace raglan

// CUB's segmented reduce, as a library that the benchmark loads if it is there.
#include <cub/device/device_segmented_reduce.cuh>

namespace {

struct Higher {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

}  // namespace

extern "C" void use_device(int index) { cudaSetDevice(index); }

/// If `scratch` is null, this only sets `bytes` to the scratch that it needs. It returns null, or an error
/// message.
extern "C" const char* segmented_reduce(void* scratch, std::size_t* bytes, const void* x, void* out,
                                        int segments, const void* offsets, bool max) {
  const auto* const values = static_cast<const float*>(x);
  const auto* const starts = static_cast<const int*>(offsets);
  auto* const results = static_cast<float*>(out);
  const cudaError_t error =
      max ? cub::DeviceSegmentedReduce::Reduce(scratch, *bytes, values, results, segments, starts, starts + 1,
                                               Higher(), -2.0F)
          : cub::DeviceSegmentedReduce::Sum(scratch, *bytes, values, results, segments, starts, starts + 1);
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

// Counts the launches, uploads and bytes of each workload of the GPU benchmark, on the mock of the CUDA
// driver. It needs no GPU. The counts are those of a second call, whose tables are already on the device.
#include <iomanip>
#include <iostream>
#include <regex>

#include "bench/gpu/workloads.h"
#include "tests/gpu/mock_cuda/mock_cuda.h"

namespace raglan::bench {
namespace {

/// The large sizes are divided by this, because the kernels are interpreted.
constexpr int shrink = 256;

void count(const Workload& workload, const Context& gpu) {
  const TensorList on_host = workload.inputs();
  TensorList inputs;
  for (const Tensor& input : on_host) inputs.push_back(*input.to_device(gpu));
  Tensor out = *Tensor::empty(workload.result(on_host), gpu);
  for (const bool is_warm_up : {true, false}) {
    mock_cuda::set_skips_kernels(is_warm_up);
    mock_cuda::take_calls();
    mock_cuda::take_traffic();
    workload.call(out, inputs, gpu).throw_if_error();
  }
  const std::vector<mock_cuda::Call> calls = mock_cuda::take_calls();
  const auto calls_of = [&](std::string_view function) {
    return std::ranges::count_if(calls,
                                 [&](const auto& call) { return call.function.starts_with(function); });
  };
  gpu.synchronize().throw_if_error();
  double used = 0;
  double moved = 0;
  for (const auto& [kernel, traffic] : mock_cuda::take_traffic()) {
    used += static_cast<double>(traffic.used_bytes);
    moved += static_cast<double>(traffic.moved_bytes);
  }
  std::cout << "| " << workload.name() << " | " << calls_of("cuLaunchKernel") << " | "
            << calls_of("cuMemcpyHtoD") << " | " << std::fixed << std::setprecision(1)
            << moved / static_cast<double>(Workload::bytes(on_host, out)) << "x | " << std::setprecision(0)
            << 100 * used / moved << "% |" << '\n'
            << std::flush;
}

}  // namespace
}  // namespace raglan::bench

int main(int argc, char** argv) try {
  using namespace raglan;
  const Context gpu = *Context::make({.device = {DeviceKind::cuda, 0}});
  std::cout
      << "| Workload | Launches | Uploads | Traffic / size of inputs and output | Coalescing efficiency |\n"
         "|---|--:|--:|--:|--:|\n";
  for (const bench::Workload& workload : bench::gpu_workloads(bench::shrink)) {
    if (argc < 2 || std::regex_search(workload.name(), std::regex(argv[1]))) {
      bench::count(workload, gpu);
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

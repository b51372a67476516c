// Compares Raglan on a GPU with a copy of as many bytes, and with CUB where CUB has the operation.
//
//   raglan_gpu_bench DEVICE [RESULTS_FILE [SHRINK [FILTER]]]
//
// With no file it only names the device. It runs in the folder that holds data/. SHRINK divides the large
// sizes, for an OpenCL device that is really a CPU. FILTER is a regular expression for the workloads' names.
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <regex>

#include "bench/gpu/workloads.h"

namespace raglan::bench {
namespace {

using Runner = std::function<void()>;

/// Each runner's best time for a call, in microseconds. Calls are queued back to back, so the time to launch
/// counts too.
std::vector<double> best_times(const Context& gpu, const std::vector<Runner>& runners) {
  constexpr int rounds = 7;
  constexpr double turn_microseconds = 20'000;
  std::vector<double> best(runners.size(), turn_microseconds);
  for (int round = 0; round <= rounds; ++round) {
    for (std::size_t i = 0; i < runners.size(); ++i) {
      const int calls = std::max(1, static_cast<int>(turn_microseconds / best[i]));
      const auto start = std::chrono::steady_clock::now();
      for (int call = 0; call < calls; ++call) runners[i]();
      gpu.synchronize().throw_if_error();
      const double each =
          std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
      best[i] = round <= 1 ? each : std::min(best[i], each);  // The first round warms up.
    }
  }
  return best;
}

void expect_agreement(const std::string& who, const Tensor& on_gpu, const Tensor& expected,
                      const Context& gpu) {
  const Tensor got = *cast(*on_gpu.to_host(gpu), DType::float32);
  const Tensor wanted = *cast(expected, DType::float32);
  const auto is_close = [](float a, float b) { return std::abs(a - b) <= 1e-3F * (1 + std::abs(b)); };
  if (!std::ranges::equal(*got.values<float>(), *wanted.values<float>(), is_close)) {
    throw std::runtime_error(who + " disagrees with the CPU");
  }
}

/// Returns an empty function if CUB cannot run this workload here.
Runner cub_for(const Workload& workload, const Tensor& x, const Tensor& out, const Context& gpu) {
  using Reduce = const char*(void* scratch, std::size_t* bytes, const void* x, void* out, int segments,
                             const void* offsets, bool max);
  if (gpu.device().kind != DeviceKind::cuda || !workload.op.starts_with("pool") || x.shape()[1] != 1) {
    return {};
  }
  void* const library = dlopen("libraglan_cub_peer.so", RTLD_NOW);
  auto* const reduce =
      library == nullptr ? nullptr : reinterpret_cast<Reduce*>(dlsym(library, "segmented_reduce"));
  if (reduce != nullptr) reinterpret_cast<void (*)(int)>(dlsym(library, "use_device"))(gpu.device().index);
  const std::span<const std::int64_t> host_offsets = x.lod().offsets(0);
  const Tensor offsets =
      *cast(*Tensor::view(host_offsets.data(), {std::ssize(host_offsets)}), DType::int32)->to_device(gpu);
  const auto call = [=, max = workload.op == "pool_max"](void* scratch, std::size_t* bytes) {
    return reduce(scratch, bytes, x.data(), out.mutable_data(), static_cast<int>(x.lod().sequences()),
                  offsets.data(), max);
  };
  std::size_t bytes = 0;
  const char* error = reduce == nullptr ? "there is no nvcc to build it" : call(nullptr, &bytes);
  const Tensor scratch = *Tensor::empty(DType::uint8, {static_cast<std::int64_t>(bytes) + 1}, gpu);
  if (error == nullptr) error = call(scratch.mutable_data(), &bytes);
  if (error == nullptr) return [=]() mutable { call(scratch.mutable_data(), &bytes); };
  std::cerr << "CUB is not compared: " << error << '\n';
  return {};
}

void run(const Workload& workload, const Context& gpu, std::ostream& results) {
  const TensorList on_host = workload.inputs();
  const Tensor expected = *Tensor::empty(workload.result(on_host));
  Tensor written = expected;
  workload.call(written, on_host, Context::shared()).throw_if_error();

  TensorList inputs;
  for (const Tensor& input : on_host) inputs.push_back(*input.to_device(gpu));
  Tensor out = *Tensor::empty(expected.spec(), gpu);
  const std::int64_t bytes = Workload::bytes(on_host, expected);
  const Tensor from = *initialize(init::Uniform{}, {bytes / 8}, {}, gpu);
  const Tensor to = *Tensor::empty(from.spec(), gpu);

  // Between contiguous tensors, `copy_from` is the driver's own copy.
  std::vector<Runner> runners{[&] { workload.call(out, inputs, gpu).throw_if_error(); },
                              [&] { to.copy_from(from, gpu).throw_if_error(); }};
  const auto check = [&](const std::string& who, const Runner& runner) {
    fill_into(out, out, is_float(out.dtype()) ? NAN : -1, gpu).throw_if_error();
    runner();
    expect_agreement(who + "'s " + workload.op, out, expected, gpu);
  };
  check("Raglan", runners[0]);
  if (const Runner cub = inputs.empty() ? Runner() : cub_for(workload, inputs[0], out, gpu)) {
    check("CUB", runners.emplace_back(cub));
  }

  const std::vector<double> times = best_times(gpu, runners);
  const double of_copy = times[1] / times[0];
  std::cout << std::left << std::setw(44) << workload.name() << std::right << std::fixed
            << std::setprecision(1) << std::setw(10) << times[0] << " us" << std::setw(8)
            << static_cast<double>(bytes) / times[0] / 1000 << " GB/s" << std::setw(7) << 100 * of_copy
            << "% of a copy";
  if (workload.at_memory_limit) {
    std::cout << (of_copy >= 0.8 ? "  (target 80%: met)" : "  (target 80%: MISSED)");
  }
  if (times.size() > 2) std::cout << std::setw(6) << times[2] / times[0] << "x CUB";
  if (times.size() > 2 && workload.label.starts_with("graph")) {
    std::cout << (times[2] >= 3 * times[0] ? "  (target 3x: met)" : "  (target 3x: MISSED)");
  }
  std::cout << '\n' << std::flush;

  const Shape shape = on_host.empty() ? expected.shape() : on_host[0].shape();
  results << workload.op << '\t' << workload.label << '\t' << times[0] << '\t' << expected.dtype() << '\t'
          << shape[0] << '\t' << shape[1] << '\t' << expected.shape()[expected.rank() - 1] << '\t';
  for (const std::int64_t offset :
       on_host.empty() ? std::span<const std::int64_t>() : on_host[0].lod().offsets(0)) {
    results << offset << ' ';
  }
  results << '\n';
}

}  // namespace
}  // namespace raglan::bench

int main(int argc, char** argv) try {
  using namespace raglan;
  if (argc < 2) {
    throw std::invalid_argument("usage: raglan_gpu_bench DEVICE [RESULTS_FILE [SHRINK [FILTER]]]");
  }
  const Context gpu = *Context::make({.device = *device_named(argv[1])});
  if (argc == 2) {
    std::cout << gpu.device() << ": " << devices(gpu.device().kind)->at(gpu.device().index).name << '\n';
    return 0;
  }
  std::ofstream results(argv[2]);
  const std::regex filter(argc > 4 ? argv[4] : ".");
  for (const bench::Workload& workload :
       bench::gpu_workloads(argc > 3 ? std::max(1, std::stoi(argv[3])) : 1)) {
    if (std::regex_search(workload.name(), filter)) bench::run(workload, gpu, results);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

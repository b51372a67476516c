// The entry points that load and launch kernels.
#include <bit>
#include <cstdlib>
#include <fstream>

#include "tests/gpu/mock_cuda/machine.h"
#include "tests/gpu/ptx/launch.h"

using namespace mock_cuda;

namespace {

struct Module;

struct Kernel {
  const Module* module;
  std::string name;
  bool has_run = false;
};

struct Module {
  int device;
  unsigned register_cap;
  std::shared_ptr<const ptx::Module> code;
  std::deque<Kernel> kernels{};
};

/// The limits are those of every compute capability from 7.0 on.
bool is_within_limits(Machine& m, const Module& module, unsigned shared_bytes) {
  const auto [grid, block] = std::pair(m.call.grid, m.call.block);
  const std::uint64_t threads = std::uint64_t{block[0]} * block[1] * block[2];
  return m.require(module.device == m.call.device, "the function is another context's") &&
         m.require(grid[0] - 1 < 0x7fffffffU && grid[1] - 1 < 65535 && grid[2] - 1 < 65535,
                   "the grid is out of range") &&
         m.require(threads - 1 < 1024 && block[2] <= 64, "the block is out of range") &&
         m.require(threads * module.register_cap <= 65536, "the block may need too many registers") &&
         m.require(shared_bytes <= 48 << 10, "more than 48 KiB of shared memory needs cuFuncSetAttribute") &&
         m.require((shared_bytes > 0) == module.code->has_shared_memory,
                   "the launch must request shared memory only if the PTX declares it");
}

std::vector<ptx::Bits> read_arguments(Machine& m, const ptx::Function& function, void* const* arguments) {
  std::vector<ptx::Bits> values;
  for (const ptx::Parameter& parameter : function.parameters) {
    ptx::Bits& value = values.emplace_back();
    std::memcpy(&value, *arguments++, parameter.bytes);
    if (parameter.is_pointer && value != 0 && m.require_on_device(value, 0)) {
      m.call.addresses.push_back(value);
    }
  }
  return values;
}

void note_run(Kernel& kernel) {
  const char* const file = std::getenv("MOCK_CUDA_LAUNCHED");
  if (!std::exchange(kernel.has_run, true) && file != nullptr) {
    std::ofstream(file, std::ios::app) << kernel.name + "\n";
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuModuleLoadDataEx(Module** module, const char* image, unsigned count, const int* options,
                       void* const* values) {
  constexpr int max_registers = 0;
  return handle_call(__func__, Needs::context, [&](Machine& m) {
    m.register_cap = 255;
    for (unsigned i = 0; i < count; ++i) {
      if (options[i] == max_registers) m.register_cap = std::bit_cast<std::uintptr_t>(values[i]);
    }
    try {
      static auto* const loaded = new std::deque<Module>;
      loaded->push_back(
          {m.call.device, m.register_cap, std::make_shared<ptx::Module>(ptx::Module::parse(image))});
      *module = &loaded->back();
      return 0;
    } catch (const ptx::Fault& fault) {
      m.require(false, fault.what());
      return invalid_ptx;
    }
  });
}

int cuModuleGetFunction(Kernel** kernel, Module* module, const char* name) {
  return handle_call(__func__, Needs::context, [&](Machine&) {
    if (!module->code->kernels.contains(name)) return not_found;
    *kernel = &module->kernels.emplace_back(Kernel{module, name});
    return 0;
  });
}

int cuLaunchKernel(Kernel* kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y,
                   unsigned z, unsigned shared_bytes, void* stream, void* const* arguments,
                   void* const* extra) {
  return handle_call(__func__, Needs::context, [&](Machine& m) {
    m.call.kernel = kernel->name;
    m.call.grid = {grid_x, grid_y, grid_z};
    m.call.block = {x, y, z};
    if (!m.require(extra == nullptr, "`extra` must be null")) return invalid_value;
    if (!is_within_limits(m, *kernel->module, shared_bytes)) return invalid_value;

    std::shared_ptr<const ptx::Module> code = kernel->module->code;
    if (m.edit_ptx) code = std::make_shared<ptx::Module>(ptx::Module::parse(m.edit_ptx(code->text)));
    const ptx::Function& function = code->kernels.at(kernel->name);
    const ptx::Launch launch{*code,        function,     m.call.grid,
                             m.call.block, shared_bytes, read_arguments(m, function, arguments)};
    m.enqueue(stream, [&m, kernel, code, launch, addresses = m.call.addresses, skips = m.skips_kernels] {
      if (skips) return;
      std::vector<ptx::Region> regions;
      regions.reserve(addresses.size());
      for (const std::uint64_t address : addresses) regions.push_back(m.memory.region_at(address));
      ptx::run(launch, regions, m.random, m.traffic ? &(*m.traffic)[kernel->name] : nullptr);
      note_run(*kernel);
    });
    return 0;
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

#include "tests/gpu/mock_cuda/machine.h"

#include <bit>
#include <cstdio>
#include <cstdlib>

namespace mock_cuda {
namespace {

[[gnu::destructor]] void fail_for_violations() {
  if (machine().violations.empty()) return;
  std::fflush(stdout);
  for (const std::string& violation : machine().violations) {
    std::fprintf(stderr, "The mock CUDA driver found a violation: %s\n", violation.c_str());
  }
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

Machine::Machine() {
  if (const char* seed = std::getenv("MOCK_CUDA_SEED")) random.seed(std::stoul(seed));
}

bool Machine::require(bool holds, const std::string& rule) {
  if (!holds) violations.push_back(call.function + ": " + rule);
  return holds;
}

Stream& Machine::stream_at(void* handle) {
  call.stream = handle;
  const bool is_default = std::bit_cast<std::uintptr_t>(handle) <= 2;
  Stream& stream = is_default ? streams.at(call.device) : *static_cast<Stream*>(handle);
  require(stream.device == call.device, "the stream is another context's");
  require(!stream.is_destroyed, "the stream has been destroyed");
  return stream;
}

bool Machine::require_on_device(std::uint64_t address, std::size_t bytes) {
  const Allocation* allocation = memory.find(address, call.bytes = bytes);
  return require(allocation != nullptr && allocation->device == call.device,
                 "the memory is not this device's");
}

void Machine::enqueue(void* stream, std::function<void()> work) {
  const std::string name = call.kernel.empty() ? call.function : call.kernel;
  stream_at(stream).pending.push_back({[this, name, work = std::move(work)] {
    try {
      if (violations.empty()) work();
    } catch (const ptx::Fault& fault) {
      violations.push_back(name + ": " + fault.what());
    }
  }});
}

int Machine::wait_for(Event goal) {
  run_until(goal, streams, random);
  return violations.empty() ? 0 : launch_failed;
}

Machine& machine() {
  static auto* const only = new Machine;
  return *only;
}

int handle_call(const char* function, Needs needs, const std::function<int(Machine&)>& body) {
  Machine& m = machine();
  const std::scoped_lock lock(m.mutex);
  const auto& [contexts, depth] = context_stack;
  m.call = {function, depth == 0 ? -1 : contexts.at(depth - 1)->device};
  if (!m.require(m.started, "cuInit must come first")) return not_initialized;
  if (!m.require(needs == Needs::nothing || depth > 0, "a context must be current")) {
    return invalid_context;
  }
  const auto failure = m.failures.extract(function);
  const int result = failure ? failure.mapped() : body(m);
  if (m.calls) m.calls->push_back(m.call);
  return result;
}

}  // namespace mock_cuda

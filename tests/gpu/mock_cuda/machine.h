// The mock's state, and what all its entry points do first.
#pragma once

#include <mutex>
#include <optional>

#include "tests/gpu/mock_cuda/memory.h"
#include "tests/gpu/mock_cuda/mock_cuda.h"
#include "tests/gpu/mock_cuda/streams.h"

namespace mock_cuda {

// These numbers are from cuda.h, independently of the library's own copy.
inline constexpr int invalid_value = 1, out_of_memory = 2, not_initialized = 3, invalid_device = 101,
                     invalid_context = 201, invalid_ptx = 218, not_found = 500, not_ready = 600,
                     launch_failed = 719;

struct Context {
  int device;
};

struct Machine {
  Machine();

  /// Records a violation by the current call, unless the rule holds.
  bool require(bool holds, const std::string& rule);
  /// Resolves a handle, which must be that of a live stream of the current context.
  Stream& stream_at(void* handle);
  bool require_on_device(std::uint64_t address, std::size_t bytes);
  /// Queues `work`. A fault that it throws becomes a violation, and no work runs after one.
  void enqueue(void* stream, std::function<void()> work);
  /// Returns the result of a call that waits.
  int wait_for(Event goal);

  std::recursive_mutex mutex;
  bool started = false;
  std::array<Context, 2> contexts{{{0}, {1}}};
  std::deque<Stream> streams{{0}, {1}};  ///< The first ones are the devices' default streams.
  Memory memory;
  std::mt19937 random;
  int live_objects = 0;
  unsigned register_cap = 0;

  Call call;  ///< The one in progress.
  std::optional<std::vector<Call>> calls;
  std::optional<std::map<std::string, ptx::Traffic>> traffic;
  std::vector<std::string> violations;
  std::map<std::string, int> failures;
  bool skips_kernels = false;
  std::function<std::string(std::string)> edit_ptx;
};

Machine& machine();

/// It has no destructor, because a static object may call the driver after its thread's variables are
/// destroyed.
struct ContextStack {
  std::array<Context*, 8> contexts;
  int depth;
};
inline thread_local ContextStack context_stack{};

enum class Needs : std::uint8_t { nothing, context };

/// Records a call, and runs its body unless the call is to fail.
int handle_call(const char* function, Needs needs, const std::function<int(Machine&)>& body);

}  // namespace mock_cuda

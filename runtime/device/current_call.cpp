#include "runtime/device/current_call.h"

#include <algorithm>
#include <exception>

#include "runtime/core/refuse.h"
#include "runtime/device/tracked_memory.h"

namespace raglan::gpu {
namespace {

using Duration = Dependencies::Duration;

struct Call {
  struct Output {
    TrackedMemory* memory;
    bool is_new;
    bool is_overwritten;  ///< Whether the output was supplied by the caller and covers all of `memory`.
  };

  Queue& queue;
  Call* outer;  ///< Calls can nest, because a custom initializer makes calls of its own.
  int exceptions_before = std::uncaught_exceptions();
  std::vector<const TrackedMemory*> inputs{};
  std::vector<Output> outputs{};
  Dependencies of_inputs{}, own{};
};

thread_local Call* current = nullptr;

}  // namespace

void begin_call(const Context& context) {
  Queue& queue = Queue::of(context);
  queue.check_not_capturing();
  current = new Call{queue, current};
}

void end_call() noexcept {
  const std::unique_ptr<const Call> call(std::exchange(current, current->outer));
  if (std::uncaught_exceptions() > call->exceptions_before) return;
  for (const Call::Output& output : call->outputs) {
    if (!output.is_overwritten) continue;
    // If this fails, the output only keeps dependencies that it no longer needs.
    std::ignore = guarded("", [&] { output.memory->overwrite(call->of_inputs, call->own); });
  }
}

void track_use(const Tensor& tensor, Use use) {
  TrackedMemory* const memory = TrackedMemory::of(tensor);
  if (memory == nullptr) return;
  Call& call = *current;
  if (use == Use::input) {
    memory->read_in(call.queue);
    call.inputs.push_back(memory);
    const Dependencies more = memory->dependencies();
    if (more.has_known_failure()) more.require_passed(call.queue);
    call.of_inputs.add(more, Duration::always);
    for (const Call::Output& output : call.outputs) output.memory->depend_on(more, Duration::always);
    return;
  }
  const bool is_view = use == Use::new_output && std::ranges::count(call.inputs, memory) > 0;
  const bool is_repeat = !call.outputs.empty() && call.outputs.back().memory == memory;
  if (is_view || is_repeat) return;
  if (use == Use::given_output) memory->write_in(call.queue);
  memory->depend_on(call.of_inputs, Duration::always);
  const bool is_whole = std::cmp_equal(tensor.elements() * size_of(tensor.dtype()), memory->bytes());
  call.outputs.push_back({memory, use == Use::new_output, use == Use::given_output && is_whole});
}

void depend_on_own_check(const CheckSet& check) {
  current->own.add(check, Duration::always);
  for (const Call::Output& output : current->outputs) {
    output.memory->depend_on(current->own, output.is_new ? Duration::always : Duration::until_reported);
  }
}

void require_valid_inputs() { current->of_inputs.require_passed(current->queue); }

}  // namespace raglan::gpu

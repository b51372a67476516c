#include "runtime/gpu/current_call.h"

#include <algorithm>

#include "runtime/gpu/tracked_memory.h"

namespace raglan::gpu {
namespace {

using Lasting = Dependencies::Lasting;

struct Call {
  struct Output {
    TrackedMemory* memory;
    bool is_new;
  };

  Queue& queue;
  Call* outer;  ///< A custom initializer makes calls of its own.
  std::vector<const TrackedMemory*> inputs{};
  std::vector<Output> outputs{};
  Dependencies of_inputs{};
};

thread_local Call* current = nullptr;

}  // namespace

void begin_call(const Context& context) {
  Queue& queue = Queue::of(context);
  queue.check_not_capturing();
  current = new Call{queue, current};
}

void end_call() noexcept { delete std::exchange(current, current->outer); }

void track_use(const Tensor& tensor, Use use) {
  TrackedMemory* const memory = TrackedMemory::of(tensor);
  if (memory == nullptr) return;
  Call& call = *current;
  if (use == Use::input) {
    memory->read_in(call.queue);
    call.inputs.push_back(memory);
    const Dependencies more = memory->dependencies();
    if (more.has_known_failure()) more.require_passed(call.queue);
    call.of_inputs.add(more, Lasting::always);
    for (const Call::Output& output : call.outputs) output.memory->depend_on(more, Lasting::always);
    return;
  }
  const bool is_view = use == Use::new_output && std::ranges::count(call.inputs, memory) > 0;
  const bool is_repeat = !call.outputs.empty() && call.outputs.back().memory == memory;
  if (is_view || is_repeat) return;
  if (use == Use::given_output) memory->write_in(call.queue);
  memory->depend_on(call.of_inputs, Lasting::always);
  call.outputs.push_back({memory, use == Use::new_output});
}

void depend_on_own_check(const CheckSet& check) {
  Dependencies own;
  own.add(check, Lasting::always);
  for (const auto [memory, is_new] : current->outputs) {
    memory->depend_on(own, is_new ? Lasting::always : Lasting::until_reported);
  }
}

void require_valid_inputs() { current->of_inputs.require_passed(current->queue); }

}  // namespace raglan::gpu

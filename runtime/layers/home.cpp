#include "runtime/layers/home.h"

#include "runtime/core/context_internals.h"
#include "runtime/core/element.h"
#include "runtime/core/memory.h"
#include "runtime/core/refuse.h"
#include "runtime/launch/transfer.h"
#include "runtime/launch/widened.h"

namespace raglan {
namespace {

/// One huge batch should not leave its memory behind for good.
bool is_wasteful(std::size_t kept, std::size_t wanted) {
  return kept > (std::size_t{16} << 20) && kept / 4 > wanted;
}

}  // namespace

Recycler::~Recycler() {
  for (Slot& slot : slots_) empty(slot);
}

void* Recycler::allocate(std::size_t bytes, std::size_t /*alignment*/) noexcept {
  while (Slot* slot = best_for(bytes)) {
    if (slot->is_taken.exchange(true)) continue;
    if (slot->bytes >= bytes && !is_wasteful(slot->bytes, bytes)) return slot->memory;
    empty(*slot);
    void* const memory = source_->allocate(bytes, cache_line);
    slot->memory = memory;
    slot->bytes = memory != nullptr ? bytes : 0;
    slot->is_taken = memory != nullptr;
    return memory;
  }
  return source_->allocate(bytes, cache_line);
}

void Recycler::deallocate(void* memory, std::size_t bytes, std::size_t /*alignment*/) noexcept {
  for (Slot& slot : slots_) {
    if (slot.memory != memory) continue;
    slot.is_taken.store(false, std::memory_order_release);
    return;
  }
  source_->deallocate(memory, bytes, cache_line);
}

Recycler::Slot* Recycler::best_for(std::size_t bytes) {
  Slot* best = nullptr;
  std::size_t best_bytes = 0;
  for (Slot& slot : slots_) {
    if (slot.is_taken) continue;
    const std::size_t own = slot.bytes;
    if (best == nullptr || (best_bytes < bytes ? own > best_bytes : own >= bytes && own < best_bytes)) {
      best = &slot;
      best_bytes = own;
    }
    if (own == 0) break;  // Slots fill from the front.
  }
  return best;
}

void Recycler::empty(Slot& slot) {
  if (void* const memory = slot.memory.exchange(nullptr)) source_->deallocate(memory, slot.bytes, cache_line);
}

Context Home::context_for(const Context& context) const {
  if (context.device() != device) {
    refuse(StatusCode::invalid_argument, "the layer is on {}, but the context is on {}", device,
           context.device());
  }
  // A GPU's stream keeps freed memory itself.
  if (is_gpu(device) || context.workspace() != context.allocator()) return context;
  return ContextInternals::with_workspace(context, recycler_);
}

Tensor ready_to_pack(const Context& context, std::string_view name, const Tensor& weight) {
  check_reachable(name, weight, context);
  Tensor here = named(name, weight.to_device(context));
  if (here.is_contiguous() && here.dtype() == computed_in(here.dtype())) return here;
  Tensor wide = TensorInternals::allocate_scratch(context, {computed_in(here.dtype()), here.shape()});
  convert_floats(context, here, wide);
  return wide;
}

}  // namespace raglan

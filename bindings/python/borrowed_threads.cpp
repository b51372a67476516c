#include "bindings/python/borrowed_threads.h"

#include <atomic>
#include <bit>

#include "bindings/python/devices.h"
#include "bindings/python/module.h"
#include "bindings/python/recycling_allocator.h"

namespace raglan::python {
namespace {

/// Runs jobs on the team that an OpenMP runtime keeps for the calling thread.
class OpenMpTeam final : public ThreadPool {
 public:
  /// The type of `GOMP_parallel`.
  using Parallel = void (*)(void (*function)(void*), void* state, unsigned threads, unsigned flags);

  OpenMpTeam(Parallel parallel, int members, int size) : parallel(parallel), members(members), size_(size) {}

  [[nodiscard]] int size() const noexcept override { return size_; }

  // The whole team starts even for fewer shares, because OpenMP would otherwise end its other threads.
  void run(int shares, Job job) noexcept override {
    std::atomic<int> next = 0;
    auto work = [&] {
      for (int share = next++; share < shares; share = next++) job(share);
    };
    parallel([](void* state) { (*static_cast<decltype(work)*>(state))(); }, &work, members, 0);
  }

  const Parallel parallel;
  const int members;

 private:
  int size_;
};

thread_local std::optional<Context> on_team;
thread_local bool is_borrowing = false;

void borrow_threads(std::uintptr_t address, int members) {
  is_borrowing = false;
  if (address == 0) return;
  const auto parallel = std::bit_cast<OpenMpTeam::Parallel>(address);
  const int size = std::min(members, cpu_context().threads());
  const auto* team = on_team ? static_cast<const OpenMpTeam*>(on_team->thread_pool().get()) : nullptr;
  if (team == nullptr || team->parallel != parallel || team->members != members || team->size() != size) {
    on_team = Context::make({.thread_pool = std::make_shared<OpenMpTeam>(parallel, members, size),
                             .allocator = RecyclingAllocator::shared()})
                  .value();
  }
  is_borrowing = true;
}

}  // namespace

const Context* borrowed_context() { return is_borrowing && on_team ? &*on_team : nullptr; }

void add_borrowed_threads(nb::module_& module) { module.def("borrow_threads", borrow_threads); }

}  // namespace raglan::python

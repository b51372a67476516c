#include "bindings/python/borrowed_threads.h"

#include <array>
#include <bit>

#include "bindings/python/devices.h"
#include "bindings/python/module.h"
#include "bindings/python/recycling_allocator.h"

namespace raglan::python {
namespace {

/// The functions `GOMP_parallel`, `omp_get_thread_num` and `omp_get_num_threads`.
struct OpenMp {
  void (*parallel)(void (*function)(void*), void* state, unsigned threads, unsigned flags);
  int (*member)();
  int (*members)();
};

OpenMp open_mp{};

/// Runs jobs on the team that an OpenMP runtime keeps for the calling thread.
class OpenMpTeam final : public ThreadPool {
 public:
  OpenMpTeam(int members, int size) : members(members), size_(size) {}

  [[nodiscard]] int size() const noexcept override { return size_; }

  // The whole team starts even for fewer shares, because OpenMP would otherwise end its other threads. A
  // share always goes to the same member, whose cache may still hold its data.
  void run(int shares, Job job) noexcept override {
    auto work = [&] {
      for (int share = open_mp.member(); share < shares; share += open_mp.members()) job(share);
    };
    open_mp.parallel([](void* state) { (*static_cast<decltype(work)*>(state))(); }, &work, members, 0);
  }

  const int members;

 private:
  int size_;
};

thread_local std::optional<Context> on_team;
thread_local bool is_borrowing = false;

void set_open_mp(std::uintptr_t parallel, std::uintptr_t member, std::uintptr_t members) {
  open_mp = std::bit_cast<OpenMp>(std::array{parallel, member, members});
}

/// With 0 members, this thread's calls go back to Raglan's own threads.
void borrow_threads(int members) {
  is_borrowing = false;
  if (members == 0 || open_mp.parallel == nullptr) return;
  const int size = std::min(members, cpu_context().threads());
  const auto* team = on_team ? static_cast<const OpenMpTeam*>(on_team->thread_pool().get()) : nullptr;
  if (team == nullptr || team->members != members || team->size() != size) {
    on_team = Context::make({.thread_pool = std::make_shared<OpenMpTeam>(members, size),
                             .allocator = RecyclingAllocator::shared()})
                  .value();
  }
  is_borrowing = true;
}

}  // namespace

const Context* borrowed_context() { return is_borrowing && on_team ? &*on_team : nullptr; }

void add_borrowed_threads(nb::module_& module) {
  module.def("set_open_mp", set_open_mp).def("borrow_threads", borrow_threads);
}

}  // namespace raglan::python

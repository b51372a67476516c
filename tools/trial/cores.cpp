#include "tools/trial/cores.h"

#include <sched.h>

#include <chrono>

namespace raglan::trial {
namespace {

/// Does about 30 us of arithmetic, whose speed does not depend on memory traffic.
void spin(void* /*state*/, int /*share*/) noexcept {
  volatile double value = 1;
  for (int step = 0; step < 5000; ++step) value = 1 / (value + 1);
}

double seconds_for(ThreadPool& pool, int shares) {
  const auto start = std::chrono::steady_clock::now();
  for (int job = 0; job < 16; ++job) pool.run(shares, {spin, nullptr});
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

void pin_threads(const std::vector<Context>& contexts) {
  cpu_set_t others;
  cpu_set_t own{};
  const int cpu = sched_getcpu();
  if (sched_getaffinity(0, sizeof others, &others) != 0 || CPU_COUNT(&others) < 2 || cpu < 0) return;
  CPU_CLR(cpu, &others);
  CPU_SET(cpu, &own);
  sched_setaffinity(0, sizeof others, &others);
  for (const Context& context : contexts) {
    if (context.threads() > 1) context.thread_pool()->run(context.threads(), {spin, nullptr});
  }
  sched_setaffinity(0, sizeof own, &own);
}

bool runs_in_parallel(const Context& context, double timeout_seconds) {
  if (context.threads() == 1) return true;
  static const double alone =
      std::min(seconds_for(*context.thread_pool(), 1), seconds_for(*context.thread_pool(), 1));
  double spent = 0;
  while (spent < timeout_seconds) {
    const double together = seconds_for(*context.thread_pool(), 2);
    if (together < 1.4 * alone) return true;
    spent += together;
  }
  return false;
}

}  // namespace raglan::trial

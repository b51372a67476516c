// Divides a recurrent layer among the CPU's threads.
#include "generators/kernels/gemm/panel_constants.h"
#include "runtime/kernels/rnn/scheduler.h"

namespace raglan::recurrent {
namespace {

/// Normally each thread runs its own scheduler, on separate sequences or directions. If each thread's GEMM
/// would then have so few rows that loading the weights dominates, there is a single scheduler instead, and
/// the threads split the hidden units of each step, provided that a step is large enough.
struct ThreadPlan {
  ThreadPlan(const Job& job, Threads threads) {
    constexpr std::int64_t min_rows_per_step = 4;
    const RnnConfig& config = job.stack.config;
    // This many slots can all stay busy until the longest sequence ends.
    const std::int64_t busy = ceil_div(job.out.count, job.sequences.longest);
    const double step = TiledGemm::work_of(busy, config.state(), config.gates() * job.stack.gate_stride);
    const double pass = step * static_cast<double>(job.sequences.longest);

    const int most = TiledGemm::threads_for(pass * config.directions, threads);
    schedulers = static_cast<int>(std::min<std::int64_t>(most, config.directions * busy));
    step_threads = TiledGemm::threads_for(step, threads);
    const bool shares_steps =
        step_threads > config.directions * std::max<std::int64_t>(1, busy / min_rows_per_step) &&
        config.hidden >= std::int64_t{2} * strip_columns;
    (shares_steps ? schedulers : step_threads) = 1;

    const std::int64_t share = ceil_div(busy, ceil_div(schedulers, config.directions));
    slots = ceil_div(share, ceil_div(share, RnnScheduler::max_slots));
  }

  int schedulers, step_threads;
  std::int64_t slots;
};

/// Lays out all the scratch memory of a call in one allocation.
struct Memory {
  Memory(const Job& job, const ThreadPlan& plan, Arena& arena)
      : order(arena.take<std::int64_t>(2 * job.sequences.entries())),
        zero_bytes(std::max(job.stack.config.hidden, job.stack.config.state()) * job.out.element_size()),
        zeros(arena.take(zero_bytes)),
        interlayer(arena.take(job.interlayer_bytes())) {
    Arena one;
    const RnnScheduler sized(job, plan.slots, Threads::calling(), one);
    scheduler_bytes = one.used();
    schedulers = arena.take(plan.schedulers * scheduler_bytes);
  }

  std::int64_t* order;
  std::int64_t zero_bytes;
  std::byte* zeros;
  std::byte* interlayer;
  std::int64_t scheduler_bytes;
  std::byte* schedulers;
};

}  // namespace

void run_on_cpu(const Context& context, const Job& job) {
  const RnnConfig& config = job.stack.config;
  const Threads threads(context);
  const ThreadPlan plan(job, threads);
  Arena sizes;
  const Memory sized(job, plan, sizes);
  const Scratch<std::byte> scratch(context, sizes.used());
  Arena arena(scratch.data());
  const Memory memory(job, plan, arena);
  std::fill_n(memory.zeros, memory.zero_bytes, std::byte{0});
  const std::span<const std::int64_t> order = nonempty_longest_first(job.sequences, memory.order);

  job.init_final_states(context);
  for (std::int64_t layer = 0; layer < config.layers; ++layer) {
    std::array<SequenceQueue, 2> queues{SequenceQueue{order}, SequenceQueue{order}};
    threads.split(plan.schedulers, 1, [&](std::int64_t index, std::int64_t /*end*/, int worker) {
      Arena own(memory.schedulers + worker * memory.scheduler_bytes);
      RnnScheduler scheduler(job, plan.slots, threads.at_most(plan.step_threads), own);
      for (int turn = 0; turn < config.directions; ++turn) {
        const int direction = static_cast<int>(index + turn) % config.directions;
        scheduler.run(job.pass(layer, direction, memory.interlayer, memory.zeros), queues.at(direction));
      }
    });
  }
}

}  // namespace raglan::recurrent

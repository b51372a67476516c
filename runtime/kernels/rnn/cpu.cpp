// How the CPU's threads share a recurrent layer.
#include "generators/kernels/gemm/constants.h"
#include "runtime/kernels/rnn/scheduler.h"

namespace raglan::recurrent {
namespace {

/// Threads take sequences or directions of their own, unless that would leave them steps so low that they
/// wait for their weights. Then they share the steps of one walker, if those are large enough.
struct ThreadPlan {
  ThreadPlan(const Job& job, Threads threads) {
    constexpr std::int64_t well_fed = 4;
    const RnnConfig& config = job.stack.config;
    // With this many slots, all are busy until the longest sequence ends.
    const std::int64_t busy = parts_in(job.out.count, job.sequences.longest);
    const double step = TiledGemm::work_of(busy, config.state(), config.gates() * job.stack.gate_stride);
    const double pass = step * static_cast<double>(job.sequences.longest);

    const int most = TiledGemm::threads_for(pass * config.directions, threads);
    schedulers = static_cast<int>(std::min<std::int64_t>(most, config.directions * busy));
    helpers = TiledGemm::threads_for(step, threads);
    const bool shares_steps = helpers > config.directions * std::max<std::int64_t>(1, busy / well_fed) &&
                              config.hidden >= std::int64_t{2} * strip_columns;
    (shares_steps ? schedulers : helpers) = 1;

    const std::int64_t share = parts_in(busy, parts_in(schedulers, config.directions));
    slots = parts_in(share, parts_in(share, RnnScheduler::most_slots));
  }

  int schedulers, helpers;
  std::int64_t slots;
};

/// All the scratch of a call is one block.
struct Memory {
  Memory(const Job& job, const ThreadPlan& plan, Arena& arena)
      : order(arena.take<std::int64_t>(2 * job.sequences.entries())),
        zero_bytes(std::max(job.stack.config.hidden, job.stack.config.state()) * job.out.element_size()),
        zeros(arena.take(zero_bytes)),
        between(arena.take(job.bytes_between())) {
    Arena one;
    const RnnScheduler sized(job, plan.slots, Threads::calling(), one);
    scheduler_bytes = one.used();
    schedulers = arena.take(plan.schedulers * scheduler_bytes);
  }

  std::int64_t* order;
  std::int64_t zero_bytes;
  std::byte* zeros;
  std::byte* between;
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
  const std::span<const std::int64_t> order = ranked(job.sequences, memory.order);

  job.start(context);
  for (std::int64_t layer = 0; layer < config.layers; ++layer) {
    std::array<Waiting, 2> waiting{Waiting{order}, Waiting{order}};
    threads.split(plan.schedulers, 1, [&](std::int64_t index, std::int64_t /*end*/, int worker) {
      Arena own(memory.schedulers + worker * memory.scheduler_bytes);
      RnnScheduler scheduler(job, plan.slots, threads.at_most(plan.helpers), own);
      for (int turn = 0; turn < config.directions; ++turn) {
        const int direction = static_cast<int>(index + turn) % config.directions;
        scheduler.run(job.pass(layer, direction, memory.between, memory.zeros), waiting.at(direction));
      }
    });
  }
}

}  // namespace raglan::recurrent

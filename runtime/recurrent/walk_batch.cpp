// How the CPU's threads share a recurrent layer.
#include "runtime/recurrent/walker.h"

namespace raglan::recurrent {
namespace {

/// Threads take sequences or directions of their own, unless that would leave them steps so low that they
/// wait for their weights. Then they share the steps of one walker, if those are large enough.
struct Crew {
  Crew(const Job& job, Threads threads) {
    constexpr std::int64_t well_fed = 4;
    const Design& design = job.stack.design;
    // With this many slots, all are busy until the longest sequence ends.
    const std::int64_t busy = parts_in(job.out.count, job.sequences.longest);
    const double step = Tiles::work_of(busy, design.state(), design.gates() * job.stack.gate_stride);
    const double pass = step * static_cast<double>(job.sequences.longest);

    const int most = Tiles::threads_for(pass * design.directions, threads);
    walkers = static_cast<int>(std::min<std::int64_t>(most, design.directions * busy));
    helpers = Tiles::threads_for(step, threads);
    const bool shares_steps = helpers > design.directions * std::max<std::int64_t>(1, busy / well_fed) &&
                              design.hidden >= std::int64_t{2} * strip_columns;
    (shares_steps ? walkers : helpers) = 1;

    const std::int64_t share = parts_in(busy, parts_in(walkers, design.directions));
    slots = parts_in(share, parts_in(share, Walker::most_slots));
  }

  int walkers, helpers;
  std::int64_t slots;
};

/// All the scratch of a call is one block.
struct Memory {
  Memory(const Job& job, const Crew& crew, Carver& carver)
      : order(carver.take<std::int64_t>(2 * job.sequences.entries())),
        zero_bytes(std::max(job.stack.design.hidden, job.stack.design.state()) * job.out.element_size()),
        zeros(carver.take(zero_bytes)),
        between(carver.take(job.bytes_between())) {
    Carver one;
    const Walker sized(job, crew.slots, Threads::calling(), one);
    walker_bytes = one.used();
    walkers = carver.take(crew.walkers * walker_bytes);
  }

  std::int64_t* order;
  std::int64_t zero_bytes;
  std::byte* zeros;
  std::byte* between;
  std::int64_t walker_bytes;
  std::byte* walkers;
};

}  // namespace

void walk_batch(const Context& context, const Job& job) {
  const Design& design = job.stack.design;
  const Threads threads(context);
  const Crew crew(job, threads);
  Carver sizes;
  const Memory sized(job, crew, sizes);
  const Scratch<std::byte> scratch(context, sizes.used());
  Carver carver(scratch.data());
  const Memory memory(job, crew, carver);
  std::fill_n(memory.zeros, memory.zero_bytes, std::byte{0});
  const std::span<const std::int64_t> order = ranked(job.sequences, memory.order);

  job.start(context);
  for (std::int64_t layer = 0; layer < design.layers; ++layer) {
    std::array<Waiting, 2> waiting{Waiting{order}, Waiting{order}};
    threads.split(crew.walkers, 1, [&](std::int64_t index, std::int64_t /*end*/, int worker) {
      Carver own(memory.walkers + worker * memory.walker_bytes);
      Walker walker(job, crew.slots, threads.at_most(crew.helpers), own);
      for (int turn = 0; turn < design.directions; ++turn) {
        const int direction = static_cast<int>(index + turn) % design.directions;
        walker.walk(job.pass(layer, direction, memory.between, memory.zeros), waiting.at(direction));
      }
    });
  }
}

}  // namespace raglan::recurrent

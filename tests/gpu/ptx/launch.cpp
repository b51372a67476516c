#include "tests/gpu/ptx/launch.h"

#include <numeric>
#include <optional>

namespace ptx {
namespace {

/// This reads as NaN or -1. Shared memory is filled with it for each block, and local memory for each launch.
constexpr std::byte poison{0xff};

std::size_t product(const Extents& extents) { return std::size_t{extents[0]} * extents[1] * extents[2]; }

void set_index(Bits* xyz, std::size_t index, const Extents& extents) {
  for (const unsigned extent : extents) {
    *xyz++ = index % extent;
    index /= extent;
  }
}

/// The threads of a block, with their registers and memory. They are reused for each block of a launch.
class Block {
 public:
  Block(const Launch& launch, GlobalMemory& global)
      : launch_(launch),
        module_(launch.module),
        shared_(launch.shared_bytes),
        threads_(product(launch.block)) {
    std::vector<Bits> initial = module_.initial_registers;
    std::ranges::copy(launch.block, &initial[block_size]);
    std::ranges::copy(launch.grid, &initial[grid_size]);
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      initial[launch.kernel.parameters[i].slot] = launch.arguments[i];
    }
    // With no barrier, each thread exits before the next one starts, so all can use the same registers.
    const std::size_t copies = module_.has_barriers ? threads_.size() : 1;
    for (std::size_t i = 0; i < copies; ++i) {
      registers_.insert(registers_.end(), initial.begin(), initial.end());
    }
    local_.resize(copies * module_.local_bytes, poison);
    for (std::uint32_t i = 0; i < threads_.size(); ++i) {
      threads_[i] = {
          .registers = &registers_[i % copies * initial.size()],
          .next = 0,
          .index_in_block = i,
          .block = 0,
          .global = &global,
          .shared = shared_,
          .local = std::span(local_).subspan(i % copies * module_.local_bytes, module_.local_bytes),
          .constant = module_.constant_memory};
    }
  }

  void run(std::size_t index, std::mt19937& random) {
    std::ranges::fill(shared_, poison);
    std::array<Bits, 3> position{};
    set_index(position.data(), index, launch_.grid);
    std::vector<Thread*> waiting;
    for (Thread& thread : threads_) {
      thread.next = launch_.kernel.start;
      thread.block = index;
      std::ranges::copy(position, thread.registers + block_index);
      waiting.push_back(&thread);
    }
    while (!waiting.empty()) {
      std::ranges::shuffle(waiting, random);
      for (Thread* thread : waiting) resume(*thread);
      // A thread that has exited counts as having arrived at every barrier.
      std::erase_if(waiting, [](const Thread* thread) { return thread->state == Thread::State::exited; });
      for (const Thread* thread : waiting) {
        if (thread->next != waiting[0]->next) fail(*thread, "other threads wait at a different barrier");
      }
    }
  }

 private:
  void resume(Thread& thread) const try {
    Bits* const registers = thread.registers;
    const Instruction* const code = module_.code.data();
    set_index(registers + thread_index, thread.index_in_block, launch_.block);
    for (thread.state = Thread::State::running; thread.state == Thread::State::running;) {
      const Instruction& instruction = code[thread.next++];
      if (((registers[instruction.guard] & 1) != 0) == instruction.guard_value) {
        instruction.execute(instruction, thread);
      }
    }
  } catch (const Fault& fault) {
    fail(thread, fault.what());
  }

  [[noreturn]] void fail(const Thread& thread, const std::string& problem) const {
    throw Fault(module_.describe(module_.code[thread.next - 1].line,
                                 problem + ", for thread " + std::to_string(thread.index_in_block) +
                                     " of block " + std::to_string(thread.block)));
  }

  const Launch& launch_;
  const Module& module_;
  std::vector<Bits> registers_;
  std::vector<std::byte> shared_, local_;
  std::vector<Thread> threads_;
};

}  // namespace

void run(const Launch& launch, std::span<const Region> regions, std::mt19937& random, Traffic* traffic) {
  std::optional<TrafficCounter> counter;
  if (traffic != nullptr) counter.emplace(*traffic);
  GlobalMemory global(regions, counter ? &*counter : nullptr);
  Block block(launch, global);
  std::vector<std::size_t> order(product(launch.grid));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  for (const std::size_t index : order) {
    block.run(index, random);
    if (counter) counter->finish_block();
  }
}

}  // namespace ptx

#include "runtime/kernels/rnn/job.h"

#include "runtime/core/context_internals.h"
#include "runtime/core/ranking.h"

namespace raglan::recurrent {

std::span<const std::int64_t> nonempty_longest_first(const LodLevel& sequences, std::int64_t* memory) {
  const std::span order(memory, sequences.entries());
  sort_longest_first(sequences, order, {memory + order.size(), order.size()});
  return {order.begin(),
          std::ranges::partition_point(order, [&](std::int64_t s) { return sequences.length(s) > 0; })};
}

void Job::run(const Context& context) const {
  if (out.empty()) {
    init_final_states(context);
  } else if (is_gpu(context)) {
    gpu::run_rnn(context, *this);
  } else {
    run_on_cpu(context, *this);
  }
}

void Job::init_final_states(const Context& context) const {
  for (const auto& [first, last] : {std::pair(h_0, h_n), std::pair(c_0, c_n)}) {
    if (last == nullptr) continue;
    if (first == nullptr) {
      fill_elements(context, 0, *last);
    } else if (first->data() != last->data()) {
      copy_elements(context, *first, *last);
    }
  }
}

Pass Job::pass(std::int64_t layer, int direction, std::byte* interlayer, std::byte* zeros) const {
  const RnnConfig& config = stack.config;
  const std::int64_t index = layer * config.directions + direction;
  const auto output_of = [&](std::int64_t writer) {
    return (config.layers - writer) % 2 == 1 ? out : Rows{interlayer, out.dtype, out.count, out.width};
  };
  const auto states = [&](const Tensor* all, std::int64_t width, std::byte* otherwise) {
    const std::int64_t bytes = width * out.element_size();
    return all != nullptr ? Strided{TensorInternals::bytes(*all) + index * sequences.entries() * bytes, bytes}
                          : Strided{otherwise};
  };
  return {.weights = stack.weights(index),
          .low_precision = stack.low_precision(index),
          .is_reversed = config.is_reversed || direction == 1,
          .x = layer == 0 ? x : output_of(layer - 1),
          .out = {output_of(layer).data + direction * config.state() * out.element_size(), out.row_bytes()},
          .h_0 = states(h_0, config.state(), zeros),
          .c_0 = states(c_0, config.hidden, zeros),
          .h_n = states(h_n, config.state(), nullptr),
          .c_n = states(c_n, config.hidden, nullptr)};
}

}  // namespace raglan::recurrent

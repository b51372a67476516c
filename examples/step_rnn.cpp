// Steps a recurrent cell through sequences of different lengths, with no padding.
#include <raglan/raglan.h>

#include <iostream>

using raglan::Tensor;

namespace {

/// An independently recurrent cell: each unit sees only its own past. h' = tanh(x + decay * h)
Tensor cell(const Tensor& x, const Tensor& h, const Tensor& decay) {
  return *raglan::tanh(*raglan::elementwise_add(x, *raglan::elementwise_mul(h, decay)));
}

}  // namespace

int main() try {
  const Tensor x = *Tensor::from_sequences<float>({{1, 0, 0, 1}, {0.5, 0.5}, {-1, 2, 0, 0, 1, -2}}, {2});
  const Tensor initial = *Tensor::from_values<float>({0, 0, 1, 1, -1, -1}, {3, 2});
  const Tensor decay = *Tensor::from_values<float>({0.9F, 0.1F}, {2});

  // Sorted longest first, the sequences that have not ended are always the first rows of the state.
  const raglan::RankTable table = *raglan::lod_rank_table(x);
  const raglan::TensorList steps = *raglan::lod_tensor_to_array(x, table);
  Tensor h = *raglan::reorder_lod_tensor_by_rank(initial, table);
  std::cout << "Rank table: " << table << '\n';

  raglan::TensorList states;
  for (std::int64_t t = 0; t < table.longest(); ++t) {
    h = cell(steps[t], *raglan::shrink_rnn_memory(h, table, t), decay);
    states.push_back(h);
    std::cout << "Step " << t << ": the state has shape " << h.shape() << '\n';
  }

  const Tensor out = *raglan::array_to_lod_tensor(states, table);
  std::cout << "\nEvery state, in the order of the input: " << out << '\n';
  std::cout << "\nThe last of each sequence: " << *raglan::sequence_last_step(out) << '\n';
} catch (const std::exception& error) {
  std::cerr << "step_rnn: " << error.what() << '\n';
  return 1;
}

#include <raglan/raglan.h>

#include <iostream>

int main() {
  const auto x = raglan::Tensor::from_sequences<float>({{1, 2, 6}, {}, {5}});
  const auto means = raglan::sequence_pool(*x, raglan::PoolType::average, {.pad_value = -1});
  if (!means) {
    std::cerr << means.status() << '\n';
    return 1;
  }
  std::cout << *means << '\n';  // [3, -1, 5]
}

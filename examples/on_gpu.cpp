#include <raglan/raglan.h>

#include <iostream>

int main(int argc, char** argv) try {
  using namespace raglan;
  const Context gpu = *Context::make({.device = *device_named(argc > 1 ? argv[1] : "cuda")});

  const Tensor x = *Tensor::from_sequences<float>({{1, 2, 6}, {}, {5}})->to_device(gpu);
  const Tensor means = *sequence_pool(x, PoolType::average, {.pad_value = -1}, gpu);
  std::cout << *means.to_host(gpu) << '\n';  // [3, -1, 5]
} catch (const raglan::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

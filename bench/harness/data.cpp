#include "bench/harness/data.h"

#include <cmath>
#include <fstream>
#include <iterator>
#include <random>
#include <stdexcept>

namespace raglan::bench {

Batch Batch::from_file(const std::string& name) {
  const std::string path = RAGLAN_LENGTHS_FOLDER "/" + name + ".txt";
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {name, {std::istream_iterator<std::int64_t>(file), {}}};
}

Batch Batch::first(int count) const {
  return {std::to_string(count) + " " + name, {lengths.begin(), lengths.begin() + count}};
}

Batch Batch::repeated(int times) const {
  Batch all{name + " " + std::to_string(times) + " times", {}};
  for (int i = 0; i < times; ++i) all.lengths.insert(all.lengths.end(), lengths.begin(), lengths.end());
  return all;
}

std::string Batch::label(std::int64_t width) const { return name + " x " + std::to_string(width); }

Tensor Batch::random_rows(std::int64_t width) const {
  const Lod lod = *Lod::from_lengths({lengths});
  return *random_tensor({lod.rows(), width}).with_lod(lod);
}

Tensor Batch::random_ids(std::int64_t count) const {
  const Lod lod = *Lod::from_lengths({lengths});
  return *bench::random_ids(lod.rows(), count).with_lod(lod);
}

Tensor random_ids(std::int64_t size, std::int64_t count) {
  static std::minstd_rand generator(1);
  const Tensor ids = *Tensor::empty(DType::int64, {size});
  for (std::int64_t& id : *ids.mutable_values<std::int64_t>()) {
    id = static_cast<std::int64_t>(generator()) % count;
  }
  return ids;
}

Tensor random_tensor(IntList shape) {
  static std::minstd_rand generator(1);
  std::uniform_real_distribution<float> uniform(-1, 1);
  const Tensor tensor = *Tensor::empty(DType::float32, shape);
  for (float& value : *tensor.mutable_values<float>()) value = uniform(generator);
  return tensor;
}

Tensor random_weights(IntList shape, std::int64_t terms) {
  return *scale(random_tensor(shape), {.scale = 1 / std::sqrt(terms)});
}

}  // namespace raglan::bench

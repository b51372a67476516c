#include "docgen/snippet.h"

namespace raglan::docgen {

const Snippet from_padded("from-padded", [] {
  const Tensor padded = *Tensor::from_values<float>({1, 2, 0, 3, 4, 5}, {2, 3});
  const Tensor lengths = *Tensor::from_values({2, 3}, {2});
  std::cout << *sequence_unpad(padded, lengths) << '\n';
});

const Snippet from_offsets("from-offsets", [] {
  const std::vector<float> values{1, 2, 3, 4, 5};
  const std::vector<std::int64_t> offsets{0, 2, 5};
  const Tensor x = *Tensor::view(values.data(), {5})->with_lod(*Lod::from_offsets({offsets}));
  std::cout << x << '\n';
});

}  // namespace raglan::docgen

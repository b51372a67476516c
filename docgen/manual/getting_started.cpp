#include "docgen/snippet.h"

namespace raglan::docgen {

const Snippet making_tensors("making-tensors", [] {
  const Tensor copied = *Tensor::from_values<float>({1, 2, 3, 4}, {2, 2});

  std::vector<float> mine{5, 6, 7, 8};
  const Tensor viewed = *Tensor::view(mine.data(), {2, 2});

  const Tensor sum = *elementwise_add(copied, viewed);
  std::cout << sum << "\nThe last element is " << sum.values<float>()->back() << '\n';
});

const Snippet three_forms("three-forms", [] {
  const Tensor x = *Tensor::from_sequences<float>({{1, 2, 6}, {}, {5}});
  const Tensor means = *sequence_pool(x, PoolType::average, {.pad_value = -1});

  const TensorSpec spec = *sequence_pool_spec(x, PoolType::max);
  Tensor out = *Tensor::empty(spec);
  sequence_pool_into(out, x, PoolType::max).throw_if_error();
  std::cout << means << '\n' << out << '\n';
  draw(decl::Picture::reduced, {"x", x}, {"means", means});
});

const Snippet sentence_vectors("sentence-vectors", [] {
  const Tensor table = *Tensor::from_values<float>({0, 0, 1, 0, 0, 1, 2, 2}, {4, 2});
  const Tensor ids = *Tensor::from_sequences<std::int64_t>({{1, 2}, {3, 3, 0, 1}});

  const Tensor words = *lookup_table(ids, table);
  const Tensor sentences = *sequence_pool(words, PoolType::average);
  std::cout << sentences << '\n';
  draw(decl::Picture::reduced, {"words", words}, {"sentences", sentences});
});

}  // namespace raglan::docgen

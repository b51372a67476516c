#include "docgen/snippet.h"

namespace raglan::docgen {

const Snippet one_level("one-level", [] {
  const Tensor rows = *Tensor::from_values<float>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, {5, 2});
  const Tensor x = *rows.with_lod(*Lod::from_lengths({{3, 0, 2}}));
  std::cout << x << '\n';
  draw({"x", x});
});

const Snippet two_levels("two-levels", [] {
  const Lod lod = *Lod::from_lengths({{2, 1}, {2, 1, 3}});
  const Tensor words = *Tensor::from_values<float>({1, 2, 3, 4, 5, 6}, {6})->with_lod(lod);
  std::cout << words << '\n';
  draw({"words", words});
});

const Snippet pooling_twice("pooling-twice", [] {
  const Lod lod = *Lod::from_offsets({{0, 2, 3}, {0, 2, 3, 6}});
  const Tensor words = *Tensor::from_values<float>({1, 2, 3, 4, 5, 6}, {6})->with_lod(lod);
  const Tensor sentences = *sequence_pool(words, PoolType::max);
  const Tensor documents = *sequence_pool(sentences, PoolType::sum);
  std::cout << sentences << '\n' << documents << '\n';
  draw(decl::Picture::reduced, {"words", words}, {"sentences", sentences});
});

const Snippet bad_lod("bad-lod", [] {
  std::cout << Lod::from_offsets({{0, 3, 2}}).status() << '\n';
  std::cout << Lod::from_lengths({{2, 2}, {2, 1, 3}}).status() << '\n';
});

const Snippet time_steps("time-steps", [] {
  const Tensor x = *Tensor::from_sequences<float>({{1, 2}, {3}, {4, 5, 6}});
  const RankTable table = *lod_rank_table(x);
  const TensorList steps = *lod_tensor_to_array(x, table);
  std::cout << table << '\n' << steps << '\n';
  draw(decl::Picture::moved, {"x", x}, {"steps", steps});
});

}  // namespace raglan::docgen

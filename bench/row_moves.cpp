#include "bench/plain_loops.h"
#include "bench/race.h"

namespace raglan::bench {
namespace {

using PlainMove = void (*)(const float*, plain::Indices offsets, plain::Indices order, plain::Size width,
                           float*);

/// The race to move every row of `x` once.
Race race_over(const Tensor& x, const RankTable& table, PlainMove loop) {
  return {.inputs = {x}, .result = *x.clone(), .rows = x.shape()[0], .plain = [=](float* out) {
            loop(floats(x), x.lod().offsets(0), table.indices(), x.shape()[1], out);
          }};
}

/// The memory of `rows`, seen as time steps.
TensorList as_steps(const Tensor& rows, const RankTable& table) {
  TensorList steps;
  for (std::int64_t t = 0, start = 0; t < table.longest(); start += table.longer_than(t++)) {
    steps.push_back(*slice(rows, 0, {.start = start, .end = start + table.longer_than(t)}));
  }
  return steps;
}

void add_moves(const Batch& batch, std::int64_t width) {
  add_race("reorder " + batch.label(width), [=] {
    const Tensor x = batch.random_rows(width);
    const RankTable table = *lod_rank_table(x);
    Race race = race_over(x, table, plain::reorder);
    race.raglan = [=](Tensor& out, const Context& context) {
      return reorder_lod_tensor_by_rank_into(out, x, table, context);
    };
    return race;
  });
  add_race("to array " + batch.label(width), [=] {
    const Tensor x = batch.random_rows(width);
    const RankTable table = *lod_rank_table(x);
    Race race = race_over(x, table, plain::to_steps);
    race.raglan = [=, steps = as_steps(race.result, table)](Tensor& /*out*/, const Context& context) mutable {
      return lod_tensor_to_array_into(steps, x, table, context);
    };
    return race;
  });
  add_race("from array " + batch.label(width), [=] {
    const Tensor x = batch.random_rows(width);
    const RankTable table = *lod_rank_table(x);
    Race race = race_over(x, table, plain::from_steps);
    race.raglan = [=, steps = as_steps(x, table)](Tensor& out, const Context& context) {
      return array_to_lod_tensor_into(out, steps, table, context);
    };
    return race;
  });
}

void add_lookup(std::int64_t size, std::int64_t width) {
  constexpr std::int64_t vocabulary = 30522;
  add_race("lookup " + std::to_string(size) + " ids in " + to_string(Shape({vocabulary, width})), [=] {
    const Tensor table = random_tensor({vocabulary, width});
    const Tensor ids = random_ids(size, vocabulary);
    return Race{
        .inputs = {table, ids},
        .result = random_tensor({size, width}),
        .rows = size,
        .raglan = [=](Tensor& out,
                      const Context& context) { return lookup_table_into(out, ids, table, {}, context); },
        .plain = [=](float* out) { plain::lookup(floats(table), ids_in(ids), width, out); }};
  });
}

}  // namespace

void add_row_move_races() {
  const Batch sentences = Batch::from_file("sentences");
  for (const int width : {1, 16, 64, 100, 256}) add_moves(sentences, width);
  add_moves(sentences.first(512), 64);
  add_moves(sentences.repeated(10), 64);
  add_moves(Batch::from_file("graph"), 16);
  for (const int width : {1, 16, 64, 384}) add_lookup(16384, width);
}

}  // namespace raglan::bench

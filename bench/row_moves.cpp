#include <random>

#include "bench/plain_loops.h"
#include "bench/race.h"

namespace raglan::bench {
namespace {

using PlainMove = void (*)(const float*, plain::Indices offsets, plain::Indices order, plain::Size width, float*);

/// A batch with its rank table, and the race to move all its rows once.
struct Move {
  Move(const Batch& batch, std::int64_t width, PlainMove loop)
      : x(batch.random_rows(width)),
        table(*lod_rank_table(x)),
        race{.result = *x.clone(), .plain_result = *x.clone(), .bytes = 2 * bytes_in(x), .rows = x.shape()[0]} {
    race.plain = [x = x, table = table, width, loop, out = floats(race.plain_result)] {
      loop(floats(x), x.lod().offsets(0), table.indices(), width, out);
    };
  }

  /// The memory of `rows`, seen as time steps.
  [[nodiscard]] TensorList as_steps(const Tensor& rows) const {
    TensorList steps;
    for (std::int64_t t = 0, start = 0; t < table.longest(); start += table.longer_than(t++)) {
      steps.push_back(*slice(rows, 0, {.start = start, .end = start + table.longer_than(t)}));
    }
    return steps;
  }

  Tensor x;
  RankTable table;
  Race race;
};

void add_moves(const Batch& batch, std::int64_t width) {
  add_race("reorder " + batch.label(width), [=] {
    Move move(batch, width, plain::reorder);
    move.race.raglan = [x = move.x, table = move.table, out = move.race.result](const Context& context) mutable {
      return reorder_lod_tensor_by_rank_into(out, x, table, context);
    };
    return move.race;
  });
  add_race("to array " + batch.label(width), [=] {
    Move move(batch, width, plain::to_steps);
    move.race.raglan = [x = move.x, table = move.table, out = move.as_steps(move.race.result)](const Context& context) mutable {
      return lod_tensor_to_array_into(out, x, table, context);
    };
    return move.race;
  });
  add_race("from array " + batch.label(width), [=] {
    Move move(batch, width, plain::from_steps);
    move.race.raglan = [steps = move.as_steps(move.x), table = move.table, out = move.race.result](const Context& context) mutable {
      return array_to_lod_tensor_into(out, steps, table, context);
    };
    return move.race;
  });
}

void add_lookup(std::int64_t count, std::int64_t width) {
  constexpr std::int64_t vocabulary = 30522;
  add_race("lookup " + std::to_string(count) + " ids in " + to_string(Shape({vocabulary, width})), [=] {
    const Tensor table = random_tensor({vocabulary, width});
    const Tensor ids = *Tensor::empty(DType::int64, {count});
    std::minstd_rand generator(1);
    for (std::int64_t& id : *ids.mutable_values<std::int64_t>()) id = static_cast<std::int64_t>(generator()) % vocabulary;
    Race race{.result = random_tensor({count, width}), .plain_result = random_tensor({count, width}), .rows = count};
    race.bytes = 2 * bytes_in(race.result) + bytes_in(ids);
    race.raglan = [=, out = race.result](const Context& context) mutable { return lookup_table_into(out, ids, table, {}, context); };
    race.plain = [=, out = floats(race.plain_result)] { plain::lookup(floats(table), *ids.values<std::int64_t>(), width, out); };
    return race;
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

#include <numeric>

#include "bench/plain_ids.h"
#include "bench/race.h"

namespace raglan::bench {
namespace {

Race race_to(const Tensor& result, const Tensor& ids, Limit limit) {
  return {.inputs = {ids}, .result = result, .rows = ids.shape()[0], .limit = limit};
}

void add_lists(const Batch& batch) {
  add_race("positions " + batch.name, [=] {
    const Tensor x = batch.random_ids(1);
    Race race = race_to(*sequence_positions(x), x, Limit::fill);
    race.raglan = [=](Tensor& out, const Context& context) {
      return sequence_positions_into(out, x, context);
    };
    race.plain_ids = [=](std::int64_t* out) { plain::positions(x.lod().offsets(0), out); };
    return race;
  });
  for (const int size : {2, 5}) {
    add_race("enumerate " + batch.label(size), [=] {
      const Tensor x = batch.random_ids(1000);
      Race race = race_to(*sequence_enumerate(x, size), x, Limit::fill);
      race.raglan = [=](Tensor& out, const Context& context) {
        return sequence_enumerate_into(out, x, size, {}, context);
      };
      race.plain_ids = [=](std::int64_t* out) { plain::enumerate(ids_in(x), x.lod().offsets(0), size, out); };
      return race;
    });
  }
}

void add_selections(const Batch& batch) {
  for (const int count : {4, 200}) {
    add_race("erase " + std::to_string(count) + " tokens from " + batch.name, [=] {
      const Tensor x = batch.random_ids(std::int64_t{4} * count);
      Lengths tokens(count);
      std::iota(tokens.begin(), tokens.end(), 0);
      Race race = race_to(*sequence_erase(x, tokens), x, Limit::copy);
      race.raglan = [=](Tensor& out, const Context& context) {
        return sequence_erase_into(out, x, tokens, context);
      };
      race.plain_ids = [=, offsets = Lengths(batch.lengths.size() + 1)](std::int64_t* out) mutable {
        plain::erase(ids_in(x), x.lod().offsets(0), tokens, out, offsets.data());
      };
      return race;
    });
  }
  add_race("ctc_align " + batch.name, [=] {
    const Tensor x = batch.random_ids(4);
    Race race = race_to(*ctc_align(x), x, Limit::copy);
    race.raglan = [=](Tensor& out, const Context& context) { return ctc_align_into(out, x, {}, context); };
    race.plain_ids = [=, offsets = Lengths(batch.lengths.size() + 1)](std::int64_t* out) mutable {
      plain::ctc_align(ids_in(x), x.lod().offsets(0), out, offsets.data());
    };
    return race;
  });
}

void add_scatter(const Batch& batch, std::int64_t width) {
  add_race("scatter " + batch.label(width), [=] {
    const Tensor x = random_tensor({std::ssize(batch.lengths), width});
    const Tensor index = batch.random_ids(width);
    const Tensor updates = batch.random_rows(1);
    return Race{.inputs = {x, index, updates},
                .result = *x.clone(),
                .rows = index.shape()[0],
                .raglan =
                    [=](Tensor& out, const Context& context) {
                      return sequence_scatter_into(out, x, index, updates, context);
                    },
                .plain =
                    [=](float* out) {
                      plain::scatter({floats(x), index.lod().offsets(0), width}, ids_in(index),
                                     floats(updates), out);
                    }};
  });
}

/// The limit is to read as many rows in order.
void add_bags(const Batch& batch, std::int64_t words, std::int64_t width, BagPoolType type) {
  const std::string name = type == BagPoolType::max ? "bag max " : "bag sum ";
  add_race(name + batch.name + " in " + to_string(Shape({words, width})), [=] {
    const Tensor table = random_tensor({words, width});
    const Tensor ids = batch.random_ids(words);
    return Race{.inputs = {random_tensor({ids.shape()[0], width})},
                .result = *embedding_bag(ids, table),
                .rows = ids.shape()[0],
                .limit = Limit::read,
                .raglan =
                    [=](Tensor& out, const Context& context) {
                      return embedding_bag_into(out, ids, table, {.pool_type = type}, context);
                    },
                .plain =
                    [=](float* out) {
                      (type == BagPoolType::max ? plain::bag_maxima : plain::bag_sums)(
                          {floats(table), ids.lod().offsets(0), width}, ids_in(ids), out);
                    }};
  });
}

/// The limit counts a comparison as a multiply-add.
void add_viterbi(const Batch& batch, std::int64_t tags) {
  add_race("crf_decoding " + batch.label(tags), [=] {
    // Whole numbers add exactly, so both find the same path.
    const auto whole = [](const Tensor& x) {
      return *cast(*cast(*scale(x, {.scale = 1000}), DType::int32), DType::float32);
    };
    const Tensor x = whole(batch.random_rows(tags));
    const Tensor transition = whole(random_tensor({tags + 2, tags}));
    Race race = race_to(*crf_decoding(x, transition), x, Limit::arithmetic);
    race.multiply_adds = x.elements() * tags;
    race.raglan = [=](Tensor& out, const Context& context) {
      return crf_decoding_into(out, x, transition, {}, context);
    };
    race.plain_ids = [=](std::int64_t* out) {
      plain::viterbi({floats(x), x.lod().offsets(0), tags}, floats(transition), out);
    };
    return race;
  });
}

}  // namespace

void add_id_races() {
  const Batch sentences = Batch::from_file("sentences");
  const Batch graph = Batch::from_file("graph");
  for (const Batch& batch : {sentences, graph}) {
    add_lists(batch);
    add_selections(batch);
  }
  for (const int width : {16, 1000}) add_scatter(sentences, width);
  for (const BagPoolType type : {BagPoolType::sum, BagPoolType::max}) {
    add_bags(sentences, 1'000'000, 64, type);
    for (const int width : {1, 16, 100, 384}) add_bags(sentences, 30522, width, type);
    add_bags(graph, 63596, 32, type);
  }
  for (const int tags : {5, 17, 45, 128}) add_viterbi(sentences.first(256), tags);
  add_viterbi(sentences.first(1), 17);
}

}  // namespace raglan::bench

#include "bench/plain_loops.h"
#include "bench/race.h"

namespace raglan::bench {
namespace {

using PlainLoop = void (*)(const float* x, plain::Indices offsets, plain::Size width, float* out);

Race race_over(const Tensor& x, const TensorSpec& result, PlainLoop loop) {
  return {.inputs = {x}, .result = *Tensor::empty(result), .rows = x.shape()[0], .plain = [=](float* out) {
            loop(floats(x), x.lod().offsets(0), x.shape()[1], out);
          }};
}

void add_pool(const std::string& name, PoolType type, PlainLoop loop, const Batch& batch,
              std::int64_t width) {
  add_race("pool " + name + " " + batch.label(width), [=] {
    const Tensor x = batch.random_rows(width);
    Race race = race_over(x, *sequence_pool_spec(x, type), loop);
    if (type != PoolType::last) race.limit = Limit::read;
    race.raglan = [=](Tensor& out, const Context& context) {
      return sequence_pool_into(out, x, type, {}, context);
    };
    return race;
  });
}

void add_softmax(const Batch& batch, std::int64_t width) {
  add_race("softmax " + batch.label(width), [=] {
    const Tensor x = batch.random_rows(width);
    Race race = race_over(x, x.spec(), plain::softmax);
    race.raglan = [=](Tensor& out, const Context& context) { return sequence_softmax_into(out, x, context); };
    return race;
  });
}

void add_logsumexp(const Batch& batch, std::int64_t width) {
  add_race("logsumexp " + batch.label(width), [=] {
    const Tensor x = batch.random_rows(width);
    Race race = race_over(x, *sequence_logsumexp_spec(x), plain::logsumexp);
    race.limit = Limit::read;
    race.raglan = [=](Tensor& out, const Context& context) {
      return sequence_logsumexp_into(out, x, {}, context);
    };
    return race;
  });
}

}  // namespace

void add_sequence_races() {
  const Batch sentences = Batch::from_file("sentences");
  const Batch graph = Batch::from_file("graph");
  const Batch equal{"2048 of 32 rows", Lengths(2048, 32)};
  const Batch million{"a million rows", {1'000'000}};

  const std::vector<std::pair<Batch, int>> pooled{{sentences.first(256), 384},
                                                  {sentences.first(512), 100},
                                                  {sentences.first(512), 64},
                                                  {sentences.first(512), 16},
                                                  {sentences, 64},
                                                  {sentences, 16},
                                                  {sentences, 7},
                                                  {sentences, 3},
                                                  {sentences, 1},
                                                  {graph, 64},
                                                  {graph, 32},
                                                  {graph, 16},
                                                  {graph, 3},
                                                  {graph, 1},
                                                  {graph.repeated(10), 1},
                                                  {sentences.repeated(10), 64},
                                                  {equal, 64},
                                                  {million, 64},
                                                  {million, 1}};
  for (const auto& [batch, width] : pooled) {
    add_pool("average", PoolType::average, plain::average, batch, width);
  }
  for (const auto& [batch, width] : pooled) add_pool("max", PoolType::max, plain::max, batch, width);
  add_pool("last", PoolType::last, plain::last, sentences, 64);

  const std::vector<std::pair<Batch, int>> normalised{{sentences.first(512), 1},
                                                      {sentences.first(512), 3},
                                                      {sentences.first(512), 12},
                                                      {sentences.first(256), 384},
                                                      {graph, 1},
                                                      {graph, 8},
                                                      {graph.repeated(10), 1},
                                                      {equal, 1},
                                                      {million, 1}};
  for (const auto& [batch, width] : normalised) add_softmax(batch, width);
  for (const auto& [batch, width] : normalised) add_logsumexp(batch, width);
}

}  // namespace raglan::bench

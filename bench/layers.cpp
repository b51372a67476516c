#include <raglan/layers.h>

#include "bench/plain_layers.h"
#include "bench/race.h"

namespace raglan::bench {
namespace {

using plain::Cell;

plain::Matrix matrix_of(const Tensor& weights) {
  return {floats(weights), weights.shape()[0], weights.shape()[1]};
}

/// Each row of `x` meets each of the weights once.
Race race_over(const Tensor& x, std::int64_t weights, const TensorSpec& result) {
  const std::int64_t rows = x.elements() / x.shape()[x.rank() - 1];
  return {.inputs = {x},
          .result = *Tensor::empty(result),
          .rows = rows,
          .limit = Limit::arithmetic,
          .multiply_adds = rows * weights};
}

void add_products(std::int64_t rows, std::int64_t depth, std::int64_t width) {
  for (const bool is_packed : {true, false}) {
    const std::string sizes =
        std::to_string(rows) + " x " + std::to_string(depth) + " x " + std::to_string(width);
    add_race((is_packed ? "Linear " : "fc ") + sizes, [=] {
      const Tensor x = random_tensor({rows, depth});
      const Tensor w = random_weights({depth, width}, depth);
      Race race = race_over(x, w.elements(), *fc_spec(x, w));
      race.raglan = [=, layer = *Linear::make(w, WeightOrder::in_out)](Tensor& out, const Context& context) {
        return is_packed ? layer.into(out, x, context) : fc_into(out, x, w, {}, context);
      };
      race.plain = [=](float* out) { plain::multiply(floats(x), rows, matrix_of(w), out); };
      return race;
    });
  }
}

void add_matmul(std::int64_t count, std::int64_t side) {
  add_race("matmul " + std::to_string(count) + " squares of " + std::to_string(side), [=] {
    const Tensor x = random_tensor({count, side, side});
    const Tensor y = random_weights(x.shape(), side);
    Race race = race_over(x, side * side, x.spec());
    race.raglan = [=](Tensor& out, const Context& context) { return matmul_into(out, x, y, {}, context); };
    race.plain = [=](float* out) {
      for (std::int64_t at = 0; at < x.elements(); at += side * side) {
        plain::multiply(floats(x) + at, side, {floats(y) + at, side, side}, out + at);
      }
    };
    return race;
  });
}

void add_convolutions(const Batch& batch, std::int64_t width) {
  add_race("sequence_conv " + batch.label(width), [=] {
    const Tensor x = batch.random_rows(width);
    const Tensor filter = random_weights({3 * width, width}, 3 * width);
    Race race = race_over(x, filter.elements(), x.spec());
    race.raglan = [=](Tensor& out, const Context& context) {
      return sequence_conv_into(out, x, filter, {}, context);
    };
    race.plain = [=](float* out) {
      plain::sequence_conv(floats(x), x.lod().offsets(0), width, matrix_of(filter), out);
    };
    return race;
  });
  add_race("row_conv " + batch.label(width), [=] {
    const Tensor x = batch.random_rows(width);
    const Tensor filter = random_weights({5, width}, 5);
    Race race = race_over(x, filter.elements(), x.spec());
    race.limit = Limit::copy;
    race.raglan = [=](Tensor& out, const Context& context) { return row_conv_into(out, x, filter, context); };
    race.plain = [=](float* out) { plain::row_conv(floats(x), x.lod().offsets(0), matrix_of(filter), out); };
    return race;
  });
}

template <class Layer>
void add_recurrent(const std::string& name, Cell cell, int gates, const Batch& batch, std::int64_t hidden) {
  add_race(name + " " + batch.label(hidden), [=] {
    const Tensor x = batch.random_rows(hidden);
    const Tensor input = random_weights({hidden, gates * hidden}, hidden);
    const Tensor state = random_weights(input.shape(), hidden);
    const Layer layer =
        *Layer::from_list({*transpose(input, {1, 0}), *transpose(state, {1, 0})}, {.bias = false});
    Race race = race_over(x, 2 * state.elements(), x.spec());
    race.raglan = [=, last = *layer(x)](Tensor& out, const Context& context) mutable {
      if constexpr (std::is_same_v<Layer, LSTM>) {
        return layer.into(out, last.h_n, last.c_n, x, {}, context);
      } else {
        return layer.into(out, last.h_n, x, {}, context);
      }
    };
    race.plain = [=](float* out) {
      plain::recur(cell, floats(x), x.lod().offsets(0), matrix_of(input), matrix_of(state), out);
    };
    return race;
  });
}

void add_dynamic(Cell cell, const Batch& batch, std::int64_t hidden) {
  const bool is_lstm = cell == Cell::dynamic_lstm;
  add_race((is_lstm ? "dynamic_lstm " : "dynamic_gru ") + batch.label(hidden), [=] {
    const Tensor w = random_weights({hidden, (is_lstm ? 4 : 3) * hidden}, hidden);
    const Tensor x = batch.random_rows(w.shape()[1]);
    Tensor cells = batch.random_rows(hidden);
    Race race = race_over(x, w.elements(), cells.spec());
    race.raglan = [=](Tensor& out, const Context& context) mutable {
      return is_lstm ? dynamic_lstm_into(out, cells, x, w, {.use_peepholes = false}, context)
                     : dynamic_gru_into(out, x, w, {}, context);
    };
    race.plain = [=](float* out) {
      plain::recur(cell, floats(x), x.lod().offsets(0), {}, matrix_of(w), out);
    };
    return race;
  });
}

}  // namespace

void add_layer_races() {
  for (const std::int64_t rows : {1, 7, 64, 1035}) add_products(rows, 384, 1536);
  add_products(1, 128, 384);
  add_products(1035, 1536, 384);
  add_products(1001, 300, 77);
  add_matmul(1, 1024);
  add_matmul(96, 64);

  const Batch sentences = Batch::from_file("sentences");
  const Batch usual = sentences.first(64);
  for (const std::int64_t width : {50, 256}) add_convolutions(sentences.first(256), width);
  for (const std::int64_t hidden : {32, 100, 200, 256}) {
    add_recurrent<LSTM>("LSTM", Cell::lstm, 4, usual, hidden);
  }
  add_recurrent<LSTM>("LSTM", Cell::lstm, 4, sentences.first(1), 128);
  add_recurrent<LSTM>("LSTM", Cell::lstm, 4, sentences, 64);
  add_recurrent<GRU>("GRU", Cell::gru, 3, usual, 256);
  add_recurrent<RNN>("RNN", Cell::rnn, 1, usual, 256);
  for (const Cell cell : {Cell::dynamic_lstm, Cell::dynamic_gru}) add_dynamic(cell, usual, 256);
}

}  // namespace raglan::bench

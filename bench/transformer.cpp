#include "bench/plain_transformer.h"
#include "bench/race.h"

namespace raglan::bench {
namespace {

void add_rows(const std::string& op, std::int64_t rows, std::int64_t width, auto into, auto plain_row) {
  add_race(op + " " + to_string(Shape({rows, width})), [=] {
    const Tensor x = random_tensor({rows, width});
    Race race{.inputs = {x}, .result = *x.clone(), .rows = rows};
    race.raglan = [=](Tensor& out, const Context& context) { return into(out, x, {}, context); };
    race.plain = [=](float* out) {
      for (std::int64_t at = 0; at < rows * width; at += width) plain_row(floats(x) + at, out + at, width);
    };
    return race;
  });
}

void add_attention(const Batch& batch, std::int64_t heads, std::int64_t depth, bool causal) {
  add_race((causal ? "causal " : "attention ") + batch.label(heads) + " x " + std::to_string(depth), [=] {
    const Tensor x = *reshape(batch.random_rows(heads * depth), {-1, heads, depth});
    Race race{.inputs = {x}, .result = *x.clone(), .rows = x.shape()[0], .limit = Limit::arithmetic};
    for (const std::int64_t length : batch.lengths) {
      race.multiply_adds += length * (length + (causal ? 1 : length)) * heads * depth;
    }
    race.raglan = [=](Tensor& out, const Context& context) {
      return sequence_attention_into(out, x, x, x, {.causal = causal}, context);
    };
    race.plain = [=](float* out) {
      plain::attend({floats(x), x.lod().offsets(0), heads * depth}, depth, causal, out);
    };
    return race;
  });
}

}  // namespace

void add_transformer_races() {
  add_rows("gelu", 512, 384, gelu_into, plain::gelu);
  for (const auto& [rows, width] : {std::pair(256, 384), {1024, 100}, {16384, 5}, {32, 30522}}) {
    add_rows("layer_norm", rows, width, layer_norm_into, plain::layer_norm_row);
    add_rows("l2_normalize", rows, width, l2_normalize_into, plain::l2_normalize_row);
    add_rows("softmax", rows, width, softmax_into, plain::softmax_row);
    add_rows("log_softmax", rows, width, log_softmax_into, plain::log_softmax_row);
  }
  for (const bool causal : {false, true}) {
    add_attention(Batch::from_file("sentences").first(32), 12, 32, causal);
    add_attention(Batch::from_file("paragraphs").first(32), 12, 64, causal);
    add_attention({"2048 rows", {2048}}, 1, 64, causal);
  }
  add_attention(Batch::from_file("sentences").first(32), 3, 50, false);
}

}  // namespace raglan::bench

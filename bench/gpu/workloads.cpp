#include "bench/gpu/workloads.h"

namespace raglan::bench {
namespace {

TensorSpec like_first(const TensorList& inputs) { return inputs[0].spec(); }

void add_along_rows(std::vector<Workload>& all, std::int64_t rows, std::int64_t width) {
  const std::string label = std::to_string(rows) + " x " + std::to_string(width);
  const auto matrix = [=] { return TensorList{random_tensor({rows, width})}; };
  all.push_back(
      {"layer_norm", label, matrix, like_first, [](Tensor& out, const TensorList& in, const Context& on) {
         return layer_norm_into(out, in[0], {}, on);
       }});
  all.push_back(
      {"row_softmax", label, matrix, like_first, [](Tensor& out, const TensorList& in, const Context& on) {
         return softmax_into(out, in[0], {}, on);
       }});
}

void add_dense(std::vector<Workload>& all, std::int64_t rows) {
  constexpr std::int64_t width = 4096;
  const std::string label = std::to_string(rows) + " x " + std::to_string(width);
  const auto matrices = [rows](int count, DType dtype) {
    return [=] {
      TensorList inputs;
      while (std::ssize(inputs) < count) inputs.push_back(*cast(random_tensor({rows, width}), dtype));
      return inputs;
    };
  };
  const auto add = [](Tensor& out, const TensorList& in, const Context& on) {
    return elementwise_add_into(out, in[0], in[1], {}, on);
  };
  for (const DType dtype : {DType::float32, DType::float16}) {
    all.push_back(
        {"add", label + " " + std::string(name_of(dtype)), matrices(2, dtype), like_first, add, true});
  }
  all.push_back({"add_row", label,
                 [=] { return TensorList{random_tensor({rows, width}), random_tensor({width})}; }, like_first,
                 add, true});
  all.push_back({"clip", label, matrices(1, DType::float32), like_first,
                 [](Tensor& out, const TensorList& in, const Context& on) {
                   return clip_into(out, in[0], -0.5, 0.5, on);
                 },
                 true});
  all.push_back(
      {"tanh", label, matrices(1, DType::float32), like_first,
       [](Tensor& out, const TensorList& in, const Context& on) { return tanh_into(out, in[0], on); }, true});
  all.push_back({"transpose", label, matrices(1, DType::float32),
                 [](const TensorList& in) { return *transpose_spec(in[0], {1, 0}); },
                 [](Tensor& out, const TensorList& in, const Context& on) {
                   return transpose_into(out, in[0], {1, 0}, on);
                 }});
  add_along_rows(all, rows, width);
  add_along_rows(all, 8 * rows, 384);
  all.push_back({"normal", label, matrices(0, DType::float32),
                 [=](const TensorList&) { return TensorSpec{DType::float32, Shape({rows, width})}; },
                 [](Tensor& out, const TensorList&, const Context& on) {
                   return init::fill(out, init::Normal{1}, {}, on);
                 }});
}

Workload ragged(const std::string& op, const Batch& batch, std::int64_t width) {
  return {op, batch.label(width), [=] { return TensorList{batch.random_rows(width)}; }, like_first, {}};
}

Workload pooling(PoolType type, const Batch& batch, std::int64_t width, bool at_memory_limit = false) {
  Workload workload = ragged(type == PoolType::max ? "pool_max" : "pool_sum", batch, width);
  workload.result = [=](const TensorList& in) { return *sequence_pool_spec(in[0], type); };
  // CUB gives an empty segment its initial value, which is below every element.
  const Scalar pad = type == PoolType::max ? -2 : 0;
  workload.call = [=](Tensor& out, const TensorList& in, const Context& on) {
    return sequence_pool_into(out, in[0], type, {.pad_value = pad}, on);
  };
  workload.at_memory_limit = at_memory_limit;
  return workload;
}

Workload softmax(const Batch& batch, std::int64_t width) {
  Workload workload = ragged("softmax", batch, width);
  workload.call = [](Tensor& out, const TensorList& in, const Context& on) {
    return sequence_softmax_into(out, in[0], on);
  };
  return workload;
}

Workload reorder(const Batch& batch, std::int64_t width) {
  Workload workload = ragged("reorder", batch, width);
  const RankTable table = *lod_rank_table(batch.random_rows(0));
  workload.result = [=](const TensorList& in) { return *reorder_lod_tensor_by_rank_spec(in[0], table); };
  workload.call = [=](Tensor& out, const TensorList& in, const Context& on) {
    return reorder_lod_tensor_by_rank_into(out, in[0], table, on);
  };
  return workload;
}

Workload reverse(const Batch& batch, std::int64_t width) {
  Workload workload = ragged("reverse", batch, width);
  workload.call = [](Tensor& out, const TensorList& in, const Context& on) {
    return sequence_reverse_into(out, in[0], on);
  };
  return workload;
}

/// The table has a row for each id, and the ids name them in a random order.
Workload bags(const Batch& batch, std::int64_t width) {
  return {"bags", batch.label(width),
          [=] {
            const Tensor table = batch.random_rows(width);
            return TensorList{table, batch.random_ids(table.shape()[0])};
          },
          [](const TensorList& in) { return *embedding_bag_spec(in[1], in[0]); },
          [](Tensor& out, const TensorList& in, const Context& on) {
            return embedding_bag_into(out, in[1], in[0], {}, on);
          }};
}

Workload gemm(std::int64_t rows, std::int64_t k, std::int64_t columns) {
  return {"fc", std::to_string(rows) + " x " + std::to_string(k) + " x " + std::to_string(columns),
          [=] { return TensorList{random_tensor({rows, k}), random_weights({k, columns}, k)}; },
          [](const TensorList& in) { return *fc_spec(in[0], in[1]); },
          [](Tensor& out, const TensorList& in, const Context& on) {
            return fc_into(out, in[0], in[1], {}, on);
          }};
}

Workload lstm_layer(const Batch& batch, std::int64_t hidden) {
  const auto weights = [=] { return random_weights({4 * hidden, hidden}, hidden); };
  return {"lstm", batch.label(hidden),
          [=] { return TensorList{batch.random_rows(hidden), weights(), weights()}; }, like_first,
          [](Tensor& out, const TensorList& in, const Context& on) {
            const TensorList both{in[1], in[2]};
            Tensor h_n = *Tensor::empty(lstm_spec(in[0], both, {.bias = false})->h_n, on);
            Tensor c_n = *Tensor::empty(h_n.spec(), on);
            return lstm_into(out, h_n, c_n, in[0], both, {.bias = false}, on);
          }};
}

Workload attention(const Batch& batch, std::int64_t heads, std::int64_t head_size) {
  const auto rows = [=] { return *reshape(batch.random_rows(heads * head_size), {-1, heads, head_size}); };
  return {"attention", batch.label(heads) + " x " + std::to_string(head_size),
          [=] { return TensorList{rows(), rows(), rows()}; }, like_first,
          [](Tensor& out, const TensorList& in, const Context& on) {
            return sequence_attention_into(out, in[0], in[1], in[2], {}, on);
          }};
}

Workload crf(const Batch& batch, std::int64_t tags) {
  return {"crf", batch.label(tags),
          [=] { return TensorList{batch.random_rows(tags), random_tensor({tags + 2, tags})}; },
          [](const TensorList& in) { return *crf_decoding_spec(in[0], in[1]); },
          [](Tensor& out, const TensorList& in, const Context& on) {
            return crf_decoding_into(out, in[0], in[1], {}, on);
          }};
}

}  // namespace

std::vector<Workload> gpu_workloads(int shrink) {
  const Batch graph = Batch::from_file("graph");
  const Batch sentences = Batch::from_file("sentences");
  const Batch many =
      shrink == 1 ? sentences.repeated(4)
                  : sentences.first(4 * static_cast<int>(sentences.lengths.size()) / std::max(4, shrink));
  const Batch few = sentences.first(std::max(8, 256 / shrink));
  const Batch paragraphs = Batch::from_file("paragraphs").first(std::max(1, 64 / shrink));
  const Batch one{"one sequence", {1'000'000 / shrink}};

  std::vector<Workload> all;
  add_dense(all, std::max(1, 16384 / shrink));
  for (const PoolType type : {PoolType::sum, PoolType::max}) {
    all.insert(all.end(),
               {pooling(type, many, 384, true), pooling(type, one, 128, true), pooling(type, sentences, 16),
                pooling(type, graph, 32), pooling(type, graph, 1), pooling(type, one, 1)});
  }
  all.insert(all.end(), {softmax(graph, 1), softmax(graph, 8), softmax(many, 384), reorder(many, 256)});
  all.insert(all.end(), {reverse(many, 256), bags(many, 64)});
  const std::int64_t rows = std::max(1, 8192 / shrink);
  all.insert(all.end(), {gemm(rows, 1024, 1024), gemm(rows, 384, 1536), gemm(rows, 1536, 384),
                         gemm(256, 768, 768), gemm(7, 1024, 1024)});
  all.insert(all.end(),
             {lstm_layer(few, 256), attention(few, 12, 32), attention(paragraphs, 12, 64), crf(few, 32)});
  return all;
}

}  // namespace raglan::bench

#include <raglan/encoder.h>

#include "tests/models/tiny_bert.h"
#include "tests/support/device.h"
#include "tests/support/entries.h"

namespace raglan::test {
namespace {

using nlohmann::json;

constexpr Tolerance close{.absolute = 2e-5};

Encoder loaded(const std::filesystem::path& folder) { return *Encoder::load(folder, tested_context()); }

Array vectors_of(const Encoder& encoder, const Array& ids) {
  return read(*encoder.encode_ids(tensor_of(ids), {}, tested_context()));
}

json modules(std::initializer_list<std::string> types) {
  json all = json::array();
  for (const std::string& type : types) {
    all.push_back({{"type", "sentence_transformers.models." + type}, {"path", all.empty() ? "" : type}});
  }
  return all;
}

TEST(Encoder, MatchesPlainLoopsWithAnyPrefixAndDtype) {
  for (const auto& [dtype, prefix] :
       {std::pair(DType::float32, ""), {DType::float16, "bert."}, {DType::bfloat16, "0.model."}}) {
    TinyBert bert(dtype);
    const Encoder encoder = loaded(bert.save(prefix));
    Random random(2);
    const Ints lengths{5, 1, dtype == DType::float32 ? 270 : 20, 17};
    const Array ids = random.ragged_ids(DType::int64, lengths, TinyBert::words);
    const Array types = random.ids(DType::int32, {ids.rows()}, 2);
    Array states{DType::float32, {ids.rows(), TinyBert::width}, {}, ids.lod};
    Array scores{DType::float32, {4, TinyBert::labels}};
    for (std::int64_t first = 0; const std::int64_t length : lengths) {
      const auto part = [&](const Array& all) {
        return Ints(&all.values[first], &all.values[first] + length);
      };
      const std::vector<Doubles> rows = bert.states(part(ids), part(types));
      for (const Doubles& row : rows) std::ranges::copy(row, std::back_inserter(states.values));
      std::ranges::copy(bert.scores(rows[0]), std::back_inserter(scores.values));
      first += length;
    }
    const EncodeOptions options{.token_types = tensor_of(types)};
    EXPECT_TRUE(
        matches(read(*encoder.token_states(tensor_of(ids), options, tested_context())), states, close));
    EXPECT_TRUE(matches(read(*encoder.score_ids(tensor_of(ids), options, tested_context())), scores, close));
  }
}

TEST(Encoder, ALowerPrecisionIsCloseAndHasTheSameBitsInAnyBatch) {
  TinyBert bert;
  const std::filesystem::path folder = bert.save();
  const Array ids = Random(4).ragged_ids(DType::int32, {200, 0, 9, 150, 30}, TinyBert::words);
  const Tensor last_text =
      *slice(*tensor_of(ids).with_lod({}), 0, {.start = 359})->with_lod(*Lod::from_lengths({{30}}));
  const Array exact = vectors_of(loaded(folder), ids);
  for (const auto& [precision, error] : {std::pair(Precision::int8, 0.1), {Precision::bfloat16, 0.03}}) {
    const Result<Encoder> encoder = Encoder::load(folder, {.precision = precision}, tested_context());
    if (tests_gpu()) {
      EXPECT_TRUE(refused(encoder.status(), StatusCode::unsupported, std::string(precision.name())));
      continue;
    }
    EXPECT_EQ(encoder->precision(), precision);
    const Tensor vectors = *encoder->encode_ids(tensor_of(ids));
    EXPECT_TRUE(matches(read(vectors), exact, {.absolute = error}));
    EXPECT_FALSE(matches(read(vectors), exact, close));
    EXPECT_TRUE(matches(read(*encoder->encode_ids(last_text)), read(*slice(vectors, 0, {.start = 4}))));
  }
}

TEST(Encoder, PoolsAndNormalisesAsTheFolderSays) {
  TinyBert bert;
  Array ids = Random(3).ragged_ids(DType::int32, {4, 0, 9}, TinyBert::words);
  ids.lod.insert(ids.lod.begin(), {0, 2, 3});
  const Encoder plain = loaded(bert.save());
  const Tensor states = tensor_of(read(*plain.token_states(tensor_of(ids), {}, tested_context())));
  const auto pooled = [&](PoolType type) { return *sequence_pool(states, type); };
  EXPECT_TRUE(matches(vectors_of(plain, ids), read(pooled(PoolType::average)), close));

  bert.files["modules.json"] = modules({"Transformer", "Pooling"});
  bert.files["Pooling/config.json"] = {{"pooling_mode_cls_token", true}, {"pooling_mode_mean_tokens", false}};
  EXPECT_TRUE(matches(vectors_of(loaded(bert.save()), ids), read(pooled(PoolType::first))));

  bert.files["modules.json"] = modules({"Transformer", "Pooling", "Normalize"});
  bert.files["Pooling/config.json"] = {{"pooling_mode", {"lasttoken", "max"}}};
  bert.files["sentence_bert_config.json"] = {{"max_seq_length", 7}};
  const Encoder both = loaded(bert.save());
  const Tensor joined = *concat({pooled(PoolType::last), pooled(PoolType::max)}, {.axis = 1});
  EXPECT_TRUE(matches(vectors_of(both, ids),
                      read(*l2_normalize(joined)->with_lod(pooled(PoolType::max).lod())), close));
  EXPECT_EQ(std::pair(plain.max_tokens(), both.max_tokens()),
            std::pair(TinyBert::positions, std::int64_t{7}));
}

TEST(Encoder, ATextHasTheSameBitsAloneAndInAnyChunk) {
  const Encoder encoder = loaded(TinyBert().save());
  Random random(4);
  const Array ids = random.ragged_ids(
      DType::int64, random.lengths(tests_gpu() ? 15 : 400, TinyBert::positions), TinyBert::words);
  const Array together = vectors_of(encoder, ids);
  for (std::int64_t text = 0; text < together.rows(); text += 7) {
    EXPECT_TRUE(matches(vectors_of(encoder, entries_of(ids, 0, {text})), entries_of(together, 0, {text})));
  }
  EXPECT_EQ(vectors_of(encoder, random.ragged_ids(DType::int64, {}, 1)).shape, (Ints{0, TinyBert::width}));
  EXPECT_EQ(vectors_of(encoder, random.ragged_ids(DType::int64, {0, 0}, 1)).values,
            std::vector<Number>(2 * TinyBert::width));
}

TEST(Encoder, RefusesBadTokensByTheirPosition) {
  TinyBert bert;
  bert.files["config.json"].erase("architectures");
  const Encoder encoder = loaded(bert.save());
  const auto status_of = [&](const Tensor& ids, const EncodeOptions& options = {}) {
    return encoder.encode_ids(ids, options, tested_context()).status();
  };
  const Tensor ids = *Tensor::from_sequences<int>({{1, 0}, {2}});
  EXPECT_TRUE(refused(status_of(*Tensor::from_sequences<int>({{1}, {2, 50}})), StatusCode::out_of_range,
                      "ids[2] is 50"));
  EXPECT_TRUE(refused(status_of(ids, {.token_types = ids}), StatusCode::out_of_range, "token_types[2] is 2"));
  EXPECT_TRUE(refused(status_of(ids, {.token_types = *full({2}, 0, {.dtype = DType::int32})}),
                      StatusCode::invalid_shape, "a column of 3"));
  EXPECT_TRUE(refused(status_of(ids, {.token_types = *Tensor::from_sequences<int>({{0}, {0, 0}})}),
                      StatusCode::invalid_lod, "the LoDs differ"));
  EXPECT_TRUE(refused(status_of(*ids.with_lod({})), StatusCode::invalid_lod, "ids has no LoD"));
  EXPECT_TRUE(refused(status_of(*cast(ids, DType::float32)), StatusCode::invalid_dtype, "ids has dtype"));
  EXPECT_TRUE(refused(status_of(*Tensor::from_sequences<int>({{1}, std::vector(301, 1)})),
                      StatusCode::too_large, "text 1 has 301 tokens"));
  EXPECT_TRUE(
      refused(encoder.score_ids(ids, {}, tested_context()).status(), StatusCode::unsupported, "head"));
}

TEST(Encoder, RefusesByNameWhatItDoesNotImplement) {
  const auto status_with = [](const std::string& file, const json& changes) {
    TinyBert bert;
    bert.files["modules.json"] = modules({"Transformer", "Pooling"});
    bert.files["Pooling/config.json"] = json::object();
    bert.files[file].merge_patch(changes);
    return Encoder::load(bert.save()).status();
  };
  for (const auto& [file, key, value] : std::vector<std::tuple<std::string, std::string, json>>{
           {"config.json", "model_type", "t5"},
           {"config.json", "hidden_act", "mish"},
           {"config.json", "is_decoder", true},
           {"config.json", "is_causal", true},
           {"config.json", "transformers_weights", "other.safetensors"},
           {"config.json", "architectures", {"RobertaForCausalLM"}},
           {"sentence_bert_config.json", "query_length", 4},
           {"sentence_roberta_config.json", "a_later_setting", true},
           {"sentence_bert_config.json", "modality_config", {{"image", 1}, {"text", 1}}},
           {"config_sentence_transformers.json", "model_type", "SparseEncoder"},
           {"config.json", "position_embedding_type", "relative_key"},
           {"config.json", "auto_map", {{"AutoModel", "own.Model"}}},
           {"config.json", "sbert_ce_default_activation_function", "torch.nn.Softmax"},
           {"Pooling/config.json", "pooling_mode", "median"},
           {"config_sentence_transformers.json", "truncate_dim", 8}}) {
    EXPECT_TRUE(
        refused(status_with(file, {{key, value}}), StatusCode::unsupported, key + " = " + value.dump()));
  }
  EXPECT_TRUE(refused(status_with("modules.json", modules({"Transformer", "Pooling", "LSTM"})),
                      StatusCode::unsupported, "models.LSTM"));
  EXPECT_TRUE(refused(status_with("adapter_config.json", {{"r", 8}}), StatusCode::unsupported,
                      "adapter_config.json"));
  const json pooled{{"text", {{"method", "forward"}, {"method_output_name", "pooler_output"}}}};
  EXPECT_TRUE(refused(status_with("sentence_bert_config.json", {{"modality_config", pooled}}),
                      StatusCode::unsupported, "pooler_output"));
  for (const auto& [key, value, words] : std::vector<std::tuple<std::string, json, std::string>>{
           {"hidden_size", nullptr, "has no hidden_size"},
           {"vocab_size", "many", "a whole number"},
           {"num_attention_heads", 5, "a divisor"},
           {"num_hidden_layers", 1e30, "has no encoder.layer.2."},
           {"intermediate_size", 41, "config.json makes it [41, 24]"}}) {
    EXPECT_TRUE(refused(status_with("config.json", {{key, value}}), StatusCode::invalid_file, words));
  }
}

TEST(Encoder, TakesTheDefaultOneOfSeveralEncodersOrRefuses) {
  const Tensor ids = *Tensor::from_sequences<int>({{1, 2, 3}});
  TinyBert bert;
  const Tensor expected = *Encoder::load(bert.save())->encode_ids(ids);
  bert.weights["teacher.embeddings.word_embeddings.weight"] = Array{DType::float32, {1}, {0}};
  EXPECT_TRUE(same_bits(*Encoder::load(bert.save())->encode_ids(ids), expected));
  EXPECT_TRUE(
      refused(Encoder::load(bert.save("query.")).status(), StatusCode::unsupported, "several encoders"));
}

TEST(Encoder, LoadsOnlyTheArchitecturesThatAreNamed) {
  TinyBert bert;
  const std::filesystem::path folder = bert.save();
  EXPECT_TRUE(Encoder::load_one_of({architectures::llama, architectures::bert}, folder));
  EXPECT_TRUE(refused(Encoder::load_one_of({architectures::mpnet}, folder).status(), StatusCode::unsupported,
                      "one of mpnet"));
}

TEST(Encoder, ALongCallCanBeCancelled) {
  TinyBert bert;
  const Encoder encoder = *Encoder::load(bert.save());
  const Tensor ids = *Tensor::from_sequences(std::vector(200, std::vector(100, 1)));
  int calls = 0;
  const auto cancel = [&] { return ++calls == 2 ? Status(StatusCode::internal, "cancelled") : Status(); };
  EXPECT_TRUE(refused(encoder.encode_ids(ids, {.between_chunks = cancel}).status(), StatusCode::internal,
                      "cancelled"));
  EXPECT_EQ(calls, 2);
}

TEST(Encoder, SaysWhichFileIsMissingOrBroken) {
  TinyBert bert;
  const std::filesystem::path folder = bert.save();
  const auto expect = [&](StatusCode code, const char* words) {
    EXPECT_TRUE(refused(Encoder::load(folder).status(), code, words));
  };
  bert.folder.write("config.json", "\xEF\xBB\xBF" + bert.files["config.json"].dump(2) + "\r\n");
  EXPECT_TRUE(Encoder::load(folder));
  std::filesystem::rename(folder / "model.safetensors", folder / "pytorch_model.bin");
  expect(StatusCode::unsupported, "pytorch_model.bin");
  bert.folder.write("config.json", "{");
  expect(StatusCode::invalid_file, "config.json is not JSON");
  bert.folder.write("config.json", std::string(1'000'000, '['));
  expect(StatusCode::invalid_file, "nests");
  std::filesystem::remove(folder / "config.json");
  expect(StatusCode::io_error, "it has no config.json");
  EXPECT_TRUE(refused(Encoder::load(folder / "none").status(), StatusCode::io_error, "no such folder"));
}

TEST(Program, EmbedIdsPrintsAVectorForEachLine) {
  TinyBert bert;
  const std::filesystem::path folder = bert.save();
  std::ostringstream expected;
  expected << *Encoder::load(folder)->encode_ids(*Tensor::from_sequences<int>({{1, 2, 3}, {}, {4}})) << '\n';
  EXPECT_EQ(run_program({"embed_ids", folder}, "1 2 3\r\n\n4").out, expected.str());
  EXPECT_TRUE(contains(run_program({"embed_ids", folder}, "1\n2 x").err, "line 2"));
}

}  // namespace
}  // namespace raglan::test

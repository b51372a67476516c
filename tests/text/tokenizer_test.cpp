// The tokenizer and the encoder of texts, from C++ and from C. tests/python/ compares the ids with
// transformers.
#include <raglan/c/encoder.h>
#include <raglan/c/io.h>
#include <raglan/text_encoder.h>

#include "tests/models/tiny_bert.h"
#include "tests/support/device.h"

namespace raglan::test {
namespace {

using Rows = std::vector<std::vector<std::int32_t>>;
using List = std::vector<std::string_view>;

constexpr std::int32_t unknown = 1, first = 2, separator = 3, the = 5, cat = 6, sat = 7, cafe = 8, plural = 9;

class Text : public testing::Test {
 protected:
  Text() {
    model.files["config_sentence_transformers.json"] = {{"prompts", {{"query", "the "}}},
                                                        {"model_type", "CrossEncoder"}};
    model.folder.write(
        "vocab.txt", "\uFEFF[PAD]\r\n[UNK]\r\n[CLS]\r\n[SEP]\r\n[MASK]\r\nthe\r\ncat\r\nsat\r\ncafe\r\n##s");
    folder = model.save();
  }

  static Rows rows_of(const std::optional<Tensor>& column) {
    const Tensor tensor = column.value_or(Tensor());
    const std::span<const std::int32_t> values = *tensor.values<std::int32_t>();
    const std::int64_t width = tensor.rank() == 2 ? 2 : 1;
    Rows rows;
    for (const std::int32_t* next = values.data(); const std::int64_t length : tensor.lod().lengths()) {
      rows.emplace_back(next, next + length * width);
      next += length * width;
    }
    return rows;
  }

  [[nodiscard]] Result<Tokens> tokenize(const List& texts, const TokenizeOptions& options = {}) const {
    return Tokenizer::load(folder)->tokenize(texts, options);
  }

  TinyBert model;
  std::filesystem::path folder;
};

TEST_F(Text, GivesIdsWithTheirPlacesInBytesOrCharacters) {
  const List texts{"Cafés  sat?", ""};
  const Tokens tokens = *tokenize(texts, {.offsets = OffsetUnit::bytes});
  EXPECT_EQ(rows_of(tokens.ids), (Rows{{first, cafe, plural, sat, unknown, separator}, {first, separator}}));
  EXPECT_EQ(rows_of(tokens.offsets)[0], (std::vector{0, 0, 0, 5, 5, 6, 8, 11, 11, 12, 0, 0}));
  EXPECT_EQ(rows_of(tokens.word_ids)[0], (std::vector{-1, 0, 0, 1, 2, -1}));
  EXPECT_EQ(rows_of(tokenize(texts, {.prefix = "the é ", .offsets = OffsetUnit::characters})->offsets)[0],
            (std::vector{0, 0, 0, 0, 0, 0, 0, 4, 4, 5, 7, 10, 10, 11, 0, 0}));
  EXPECT_EQ(tokenize({})->ids.lod().sequences(), 0);
}

TEST_F(Text, TruncatesTheLongerTextOfAPair) {
  const List second{"cat cat cat cat", "cat"};
  const Tokens tokens = *tokenize({"sat sat", "sat"}, {.second_texts = second, .max_tokens = 6});
  EXPECT_EQ(rows_of(tokens.ids)[0], (std::vector{first, sat, separator, cat, cat, separator}));
  EXPECT_EQ(rows_of(tokens.token_types), (Rows{{0, 0, 0, 1, 1, 1}, {0, 0, 0, 1, 1}}));
  EXPECT_EQ(tokens.num_truncated, 1);
}

TEST_F(Text, WindowsOverlapAndEachHasThePrefix) {
  const Tokens tokens = *tokenize(
      {"cat sat cafes", ""}, {.prefix = "the ", .max_tokens = 4, .overlap = 1, .add_special_tokens = false});
  EXPECT_EQ(rows_of(tokens.ids), (Rows{{the, cat, sat, cafe}, {the, cafe, plural}, {the}}));
  EXPECT_EQ(tokens.ids.lod().lengths(0), (Ints{2, 1}));
}

TEST_F(Text, ThreadsChangeNoIdAndTheFirstBadTextIsNamed) {
  std::vector<std::string> owned(3000);
  for (std::size_t i = 0; i < owned.size(); ++i) {
    owned[i] = std::string(i % 7, 's') + (i % 3 == 0 ? " the cats" : " Café");
  }
  const Tokenizer tokenizer = *Tokenizer::load(folder);
  const auto on_threads = [&](int threads) {
    return tokenizer.tokenize(List(owned.begin(), owned.end()), {}, *Context::make({.threads = threads}));
  };
  EXPECT_EQ(rows_of(on_threads(3)->ids), rows_of(on_threads(1)->ids));
  owned[1000] = "caf\xe9";
  owned[2999] = "\xff";
  EXPECT_EQ(on_threads(3).status().message(), "Tokenizer: texts[1000] is not UTF-8 at byte 3");
}

TEST_F(Text, RefusesInvalidUtf8AndOptionsThatDoNotFit) {
  // A surrogate, an overlong form, a character past U+10FFFF, a stray continuation, and a cut character.
  for (const char* text : {"é\xed\xa0\x80", "é\xc0\x80", "é\xf4\x90\x80\x80", "é\x80", "é\xe6\x9d"}) {
    EXPECT_EQ(tokenize({text}).status().message(), "Tokenizer: texts[0] is not UTF-8 at byte 2");
  }
  const List two{"a", "b"};
  for (const auto& [options, cause] :
       {std::pair<TokenizeOptions, const char*>({.second_texts = two}, "has 2 texts, expected 1"),
        {{.max_tokens = 1}, "no room for the 2 special"},
        {{.overlap = 0}, "overlap needs max_tokens"},
        {{.max_tokens = 5, .overlap = 3}, "less than the 3 tokens"},
        {{.prefix = "the the ", .max_tokens = 5, .overlap = 1}, "the prefix has 2 tokens"}}) {
    const std::string message(tokenize({"cat cat"}, options).status().message());
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }
  EXPECT_EQ(Tokenizer::load(folder / "absent").status().code(), StatusCode::io_error);
}

TEST_F(Text, TheEncoderGivesTheResultsOfItsIds) {
  const Context& on = tested_context();
  const TextEncoder encoder = *TextEncoder::load(folder, {.max_tokens = 5}, on);
  std::int64_t truncated = 0;
  const Tensor vectors = *encoder.encode(
      List{"cat", "sat sat sat"}, {.prompt = encoder.saved_prompt("query"), .num_truncated = &truncated}, on);
  const Tensor ids =
      *Tensor::from_sequences(Rows{{first, the, cat, separator}, {first, the, sat, sat, separator}});
  EXPECT_TRUE(matches(read(vectors), read(*encoder.encoder().encode_ids(ids, {}, on))));
  EXPECT_EQ(truncated, 1);

  const List documents{"sat"};
  const Tensor pair = *Tensor::from_sequences(Rows{{first, cat, separator, sat, separator}});
  EXPECT_TRUE(matches(read(*encoder.score(List{"cat"}, {.second_texts = documents}, on)),
                      read(*encoder.encoder().score_ids(
                          pair, {.token_types = *Tensor::from_sequences(Rows{{0, 0, 0, 1, 1}})}, on))));
  EXPECT_EQ(encoder.encode(List{"cat cat cat cat", ""}, {.overlap = 1}, on)->lod().lengths(), (Ints{2, 1}));
  EXPECT_EQ(TextEncoder::load(folder, {.max_tokens = 301}, on).status().code(), StatusCode::invalid_argument);
}

const Tensor& behind(const raglan_tensor* handle) { return *reinterpret_cast<const Tensor*>(handle); }

TEST_F(Text, TheCInterfaceTokenizesEncodesAndKeepsFiles) {
  raglan_encoder* encoder = nullptr;
  ASSERT_EQ(raglan_encoder_load(&encoder, folder.c_str(), nullptr, nullptr), RAGLAN_OK)
      << raglan_last_error();
  const raglan_tokenizer* tokenizer = raglan_encoder_tokenizer(encoder);
  const std::array texts{"cats\0 sat", "\xff"};
  const std::size_t size = 9;
  raglan_tokens* tokens = nullptr;
  ASSERT_EQ(raglan_tokenizer_tokenize(&tokens, tokenizer, texts.data(), &size, 1, nullptr, nullptr),
            RAGLAN_OK);
  EXPECT_EQ(rows_of(behind(raglan_tokens_ids(tokens))), (Rows{{first, cat, plural, sat, separator}}));
  EXPECT_EQ(raglan_tokens_offsets(tokens), nullptr);
  EXPECT_EQ(raglan_tokenizer_id_of(tokenizer, "##s"), plural);
  EXPECT_STREQ(raglan_encoder_saved_prompt(encoder, "query"), "the ");

  raglan_tensor* of_text = nullptr;
  raglan_tensor* of_ids = nullptr;
  EXPECT_EQ(raglan_encoder_encode(&of_text, encoder, texts.data(), nullptr, 2, nullptr, nullptr),
            RAGLAN_INVALID_ARGUMENT);
  EXPECT_STREQ(raglan_last_error(), "Encoder: texts[1] is not UTF-8 at byte 0");
  ASSERT_EQ(raglan_encoder_encode(&of_text, encoder, texts.data(), &size, 1, nullptr, nullptr), RAGLAN_OK);
  ASSERT_EQ(raglan_encoder_encode_ids(&of_ids, encoder, raglan_tokens_ids(tokens), nullptr, nullptr),
            RAGLAN_OK);

  const std::filesystem::path path = folder / "vectors.safetensors";
  const char* const name = "vectors";
  raglan_file* file = nullptr;
  EXPECT_EQ(raglan_file_read(&file, path.c_str(), nullptr), RAGLAN_IO_ERROR);
  ASSERT_EQ(raglan_write_safetensors(path.c_str(), &name, &of_text, 1, nullptr), RAGLAN_OK);
  ASSERT_EQ(raglan_file_read(&file, path.c_str(), nullptr), RAGLAN_OK);
  EXPECT_STREQ(raglan_file_tensor_name(file, 0), name);
  EXPECT_EQ(raglan_file_tensor(file, 1), nullptr);
  EXPECT_TRUE(matches(read(behind(raglan_file_tensor(file, 0))), read(behind(of_ids))));

  raglan_file_free(file);
  for (raglan_tensor* tensor : {of_text, of_ids}) raglan_tensor_free(tensor);
  raglan_tokens_free(tokens);
  raglan_encoder_free(encoder);
}

TEST_F(Text, TheCInterfaceFindsLabelsEntitiesAndAnswers) {
  const auto load_with_head = [&](const char* name) {
    model.files["config.json"]["architectures"] = {name};
    model.files["config.json"]["id2label"] = {{"0", "B-A"}, {"1", "B-B"}};
    for (const std::string part : {".weight", ".bias"}) {
      model.weights["qa_outputs" + part] = model.weights["classifier" + part];
    }
    raglan_encoder* encoder = nullptr;
    EXPECT_EQ(raglan_encoder_load(&encoder, model.save().c_str(), nullptr, nullptr), RAGLAN_OK);
    return std::unique_ptr<raglan_encoder, decltype(&raglan_encoder_free)>(encoder, raglan_encoder_free);
  };
  const std::array texts{"", "cät sat"};
  raglan_spans* spans = nullptr;
  raglan_tensor* probabilities = nullptr;

  auto encoder = load_with_head("BertForSequenceClassification");
  ASSERT_EQ(
      raglan_encoder_classify(&probabilities, encoder.get(), texts.data(), nullptr, 2, nullptr, nullptr),
      RAGLAN_OK);
  EXPECT_NEAR(read(behind(probabilities)).values[2] + read(behind(probabilities)).values[3], 1, 1e-6);
  EXPECT_STREQ(raglan_encoder_label(encoder.get(), 1), "B-B");
  EXPECT_EQ(raglan_encoder_find_entities(&spans, encoder.get(), texts.data(), nullptr, 2, nullptr, nullptr),
            RAGLAN_UNSUPPORTED);
  raglan_tensor_free(probabilities);

  encoder = load_with_head("BertForTokenClassification");
  ASSERT_EQ(raglan_encoder_find_entities(&spans, encoder.get(), texts.data(), nullptr, 2, nullptr, nullptr),
            RAGLAN_OK);
  const raglan_span last = raglan_spans_at(spans, 1);
  EXPECT_EQ((std::array{raglan_spans_size(spans), last.text, last.begin, last.end}),
            (std::array<std::size_t, 4>{2, 1, 5, 8}));
  EXPECT_EQ(raglan_spans_at(spans, 2).label, nullptr);
  raglan_spans_free(spans);

  encoder = load_with_head("BertForQuestionAnswering");
  const char* const passage = "cät";
  ASSERT_EQ(raglan_encoder_answer(&spans, encoder.get(), &texts[1], nullptr, &passage, nullptr, 1, nullptr,
                                  nullptr),
            RAGLAN_OK);
  EXPECT_EQ(raglan_spans_at(spans, 0).end, 4U);
  raglan_spans_free(spans);
}

}  // namespace
}  // namespace raglan::test

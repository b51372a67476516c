// Runs out of memory in the tokenizers and the encoders.
#include <raglan/text_encoder.h>

#include "tests/budgets/failing_allocations.h"
#include "tests/models/text_calls.h"
#include "tests/models/tiny_bert.h"
#include "tests/models/tiny_models.h"

namespace raglan::test {
namespace {

TEST_F(OutOfMemory, InAnEncoder) {
  TinyBert model;
  const std::filesystem::path folder = model.save();
  const Tensor ids = *Tensor::from_sequences<int>({{1, 2, 3}, {4}});
  const Encoder encoder = *Encoder::load(folder, context);
  // The encoder's cache of memory takes a few calls to settle, and the test compares the blocks that are
  // held.
  for (int call = 0; call < 3; ++call) ASSERT_TRUE(encoder.encode_ids(ids, {}, context).ok());
  fail_each_request_of([&] { return encoder.encode_ids(ids, {}, context).status(); });
  fail_each_request_of([&] { return Encoder::load(folder, context).status(); });

  model.folder.write("vocab.txt", "[UNK]\n[CLS]\n[SEP]\ncafe\n##s");
  const TextEncoder of_texts = *TextEncoder::load(folder, {}, context);
  const std::array<std::string_view, 2> texts{"Cafés", ""};
  fail_each_request_of([&] { return of_texts.tokenizer().tokenize(texts, {}, context).status(); });
  fail_each_request_of([&] { return Tokenizer::load(folder).status(); });
}

TEST_F(OutOfMemory, InEveryCallOnTextsFromC) {
  const auto* in_c = reinterpret_cast<const raglan_context*>(&context);
  const std::array precisions{RAGLAN_PRECISION_FLOAT32, RAGLAN_PRECISION_INT8, RAGLAN_PRECISION_BFLOAT16};
  const std::array texts{"Cafés  cat <mask>", ""};
  for (std::size_t turn = 0; const TinyModel& model : tiny_models()) {
    SCOPED_TRACE(model.name);
    const TemporaryFolder folder;
    model.save(folder.path());
    raglan_encoder_options options = RAGLAN_ENCODER_OPTIONS;
    options.precision = precisions.at(turn++ % precisions.size());
    raglan_encoder* encoder = nullptr;
    ASSERT_EQ(raglan_encoder_load(&encoder, folder.path().c_str(), &options, in_c), RAGLAN_OK)
        << raglan_last_error();
    // These calls also let the encoder's cache of memory settle.
    for (int call = 0; call < 3; ++call) make_text_calls(encoder, texts, in_c, [](raglan_status) {});
    fail_each_request([&](AllocationPolicy plan) {
      int refused = 0;
      const std::function<void(raglan_status)> check = [&](raglan_status status) {
        const bool may_run_out = plan.failing >= 0 && status == RAGLAN_OUT_OF_MEMORY;
        refused += status == RAGLAN_OK || status == RAGLAN_UNSUPPORTED || may_run_out ? 0 : 1;
      };
      allocation_policy = plan;
      make_text_calls(encoder, texts, in_c, check);
      const int requests = std::exchange(allocation_policy, {}).requests;
      EXPECT_EQ(refused, 0) << raglan_last_error();
      make_text_calls(encoder, texts, in_c, check);
      return requests;
    });
    raglan_encoder_free(encoder);
  }
}

TEST_F(OutOfMemory, SlowInLoadingEveryArchitectureFromC) {
  raglan_encoder_options options = RAGLAN_ENCODER_OPTIONS;
  options.precision = RAGLAN_PRECISION_INT8;
  for (const TinyModel& model : tiny_models()) {
    SCOPED_TRACE(model.name);
    const TemporaryFolder folder;
    model.save(folder.path());
    fail_each_request(
        [&](AllocationPolicy plan) {
          raglan_encoder* encoder = nullptr;
          allocation_policy = plan;
          const raglan_status status = raglan_encoder_load(&encoder, folder.path().c_str(), &options,
                                                           reinterpret_cast<const raglan_context*>(&context));
          const int requests = std::exchange(allocation_policy, {}).requests;
          expect_out_of_memory_or_success(StatusCode(status), raglan_last_error(), plan);
          raglan_encoder_free(encoder);
          return requests;
        },
        /*samples=*/false);
  }
}

}  // namespace
}  // namespace raglan::test

// Edits the settings of a small model, loads it through the C interface in any precision, and gives it a
// text. Each call must succeed or be refused.
#include <raglan/c/encoder.h>

#include "tests/fuzz/fuzz_source.h"
#include "tests/models/text_calls.h"
#include "tests/models/tiny_models.h"
#include "tests/samples/allocation_tracker.h"
#include "tests/support/process.h"

namespace raglan::test {
namespace {

void check_code(raglan_status status) {
  require(status != RAGLAN_INTERNAL, "no error is internal", raglan_last_error());
}

nlohmann::json edge_value(FuzzSource& source) {
  static const auto others =
      nlohmann::json::parse(R"([null, true, false, [], {}, [[]], "", "cat", "llama", "bert"])");
  switch (source.below(4)) {
    case 0: return source.edge_real();
    case 1: return source.one_of(others);
    case 2: return any_part(source, source.one_of(source.one_of(tiny_models()).files).second);
    default: return source.edge_integer();
  }
}

std::string any_text(FuzzSource& source) {
  static constexpr std::array pieces{"cat",   " ",      "Cafés", "s",  "<mask>", "<|endoftext|>",
                                     "<new>", "\u0301", "東",    "\n", "\xff"};
  std::string text;
  for (std::int64_t left = source.below(30); left > 0; --left) text += source.one_of(pieces);
  return text;
}

void try_model(FuzzSource& source) {
  TinyModel model = source.one_of(tiny_models());
  for (std::int64_t edits = source.below(3); edits > 0; --edits) {
    nlohmann::json& file = source.one_of(model.files).second;
    const nlohmann::json& other = source.one_of(tiny_models()).files.begin()->second;
    if (file.is_object() && other.is_object() && source.one_in(4)) {
      const auto setting = std::next(other.begin(), source.below(std::ssize(other)));
      file[setting.key()] = setting.value();
    } else {
      any_part(source, file) = edge_value(source);
    }
  }
  const TemporaryFolder folder;
  model.save(folder.path());

  const std::array precisions{RAGLAN_PRECISION_FLOAT32, RAGLAN_PRECISION_BFLOAT16, RAGLAN_PRECISION_INT8};
  raglan_encoder_options options = RAGLAN_ENCODER_OPTIONS;
  options.precision = source.one_of(precisions);
  static const Context own =
      *Context::make({.threads = 1, .allocator = std::make_shared<CountingAllocator>()});
  const auto* context = reinterpret_cast<const raglan_context*>(&own);
  const std::string text = any_text(source);
  raglan_encoder* encoder = nullptr;
  allocation_policy = {.largest_granted = 1 << 24};
  check_code(raglan_encoder_load(&encoder, folder.path().c_str(), &options, context));
  if (encoder != nullptr) make_text_calls(encoder, std::array{text.c_str(), "cats"}, context, check_code);
  allocation_policy = {};
  raglan_encoder_free(encoder);
}

}  // namespace
}  // namespace raglan::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  raglan::test::FuzzSource source({data, size});
  raglan::test::try_model(source);
  return 0;
}

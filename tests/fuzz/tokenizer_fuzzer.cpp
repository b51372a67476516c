// The input is a tokenizer.json, a NUL, and then a text. If the file loads, it must tokenize the text or
// refuse, and truncation must keep the right number of tokens.
#include <raglan/tokenizer.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace {

using namespace raglan;

void require(bool holds) {
  if (!holds) std::abort();
}

bool succeeded(const Status& status) {
  require(status.code() != StatusCode::internal && status.code() != StatusCode::out_of_memory);
  return status.ok();
}

Result<Tokenizer> load(std::string_view json) {
  static const int file = memfd_create("tokenizer.json", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, json.data(), json.size(), 0) == std::ssize(json));
  return Tokenizer::load("/proc/self/fd/" + std::to_string(file));
}

void check(const Tokenizer& tokenizer, std::string_view text) {
  const Texts texts(&text, 1);
  const Result<Tokens> whole =
      tokenizer.tokenize(texts, {.add_special_tokens = false, .offsets = OffsetUnit::bytes});
  if (!succeeded(whole.status())) return;
  const Tensor offsets = whole->offsets.value_or(Tensor());
  const std::span<const std::int32_t> places = *offsets.values<std::int32_t>();
  require(std::ranges::all_of(places,
                              [&](std::int32_t place) { return place >= 0 && place <= std::ssize(text); }));

  const std::span<const std::int32_t> ids = *whole->ids.values<std::int32_t>();
  const Result<Tokens> cut = tokenizer.tokenize(texts, {.max_tokens = 5, .add_special_tokens = false});
  if (succeeded(cut.status())) require(cut->ids.elements() == std::min<std::int64_t>(std::ssize(ids), 5));
  succeeded(
      tokenizer.tokenize(texts, {.second_texts = texts, .max_tokens = 12, .offsets = OffsetUnit::characters})
          .status());
  succeeded(tokenizer
                .tokenize(texts,
                          {.prefix = "a ", .max_tokens = 16, .overlap = 2, .offsets = OffsetUnit::characters})
                .status());
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::size_t end_of_json = std::min(input.find('\0'), size);
  const Result<Tokenizer> tokenizer = load(input.substr(0, end_of_json));
  if (succeeded(tokenizer.status())) check(*tokenizer, input.substr(std::min(end_of_json + 1, size)));
  return 0;
}

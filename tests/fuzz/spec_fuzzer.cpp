// Parses arbitrary text as a spec. If it parses, it must print back as the same initializer, which must then
// fill a tensor or refuse.
#include <raglan/initializer_spec.h>
#include <raglan/raglan.h>

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace raglan;
  const auto check = [](const Status& status) {
    if (status.code() == StatusCode::internal || status.code() == StatusCode::out_of_memory) std::abort();
  };
  const Result<Initializer> parsed = init::from_spec({reinterpret_cast<const char*>(data), size});
  check(parsed.status());
  if (!parsed) return 0;
  const std::string printed = *init::to_spec(*parsed);
  if (*init::to_spec(*init::from_spec(printed)) != printed) std::abort();

  const DType dtype = all_dtypes.at(size % 5);
  for (const std::vector<std::int64_t>& shape : {std::vector<std::int64_t>{48}, {2, 3}, {2, 1, 3, 4}}) {
    check(initialize(*parsed, shape, {.dtype = dtype}).status());
    check(initialize(*parsed, shape, {.dtype = dtype, .name = "aaaaaaaaaaaaaaaa.embed_weight"}).status());
  }
  return 0;
}

// Gives arbitrary bytes to the reader that the macro READER names. It must return tensors that can be read in
// full, or a refusal.
#include <raglan/print.h>

#include <cstdlib>

#include "io/formats/formats.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace raglan;
  const io::Bytes bytes = std::as_bytes(std::span(data, size));
  io::Source source(bytes);
  if (size % 4 == 1) source.wanted = "x";
  for (const auto& contents :
       {guarded("reader", [&] { return io::READER(source, Context::shared()); }), io::read_bytes(bytes)}) {
    const StatusCode code = contents.status().code();
    if (code == StatusCode::internal || code == StatusCode::out_of_memory) std::abort();
    if (!contents) continue;
    for (const Tensor& tensor : contents->tensors) {
      if (!tensor.is_contiguous() || to_string(tensor.clone().value()).empty()) std::abort();
    }
  }
  return 0;
}

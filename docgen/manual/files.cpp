#include <raglan/io.h>

#include "docgen/snippet.h"

namespace raglan::docgen {

const Snippet write_and_read("write-and-read", [] {
  const Tensor words = *Tensor::from_sequences<float>({{1, 2}, {3}});
  io::write_safetensors("batch.safetensors", {{"words", words}}).throw_if_error();

  const io::Contents file = *io::read("batch.safetensors");
  std::cout << *file.find("words") << '\n';
});

}  // namespace raglan::docgen

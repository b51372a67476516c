// Only these functions name every architecture, so a program that does not call them links only those that it
// names.
#include <raglan/encoder.h>

namespace raglan {

Result<Encoder> Encoder::load(const std::filesystem::path& folder, const Context& context) noexcept {
  return load(folder, {}, context);
}

Result<Encoder> Encoder::load(const std::filesystem::path& folder, const EncoderLoadOptions& options,
                              const Context& context) noexcept {
  using namespace architectures;
  return load_one_of({bert, mpnet, modern_bert, llama, static_embeddings}, folder, options, context);
}

}  // namespace raglan

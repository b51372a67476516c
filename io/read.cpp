// The public functions that read a file of any format.
#include "io/formats/formats.h"

namespace raglan::io {
namespace {

Contents on_device(Contents contents, const Context& context) {
  for (Tensor& tensor : contents.tensors) tensor = tensor.to_device(context).value();
  return contents;
}

}  // namespace

Contents read_source(const Source& source, const std::filesystem::path& extension, const Context& context) {
  constexpr std::array readers{read_npy, read_npz, read_safetensors, read_paddle, read_mxnet};
  return read_with(readers.at(static_cast<std::size_t>(format_of(source, extension))), source, context);
}

Result<Contents> read(const std::filesystem::path& path, const Context& context) noexcept {
  return guarded(path.native(), [&] {
    return on_device(read_source(Source::open(path), path.extension(), context), context);
  });
}

Result<Contents> read_mapped(const std::filesystem::path& path, const Context& context) noexcept {
  return guarded(path.native(), [&] {
    Source source = Source::open(path);
    source.map();
    return on_device(read_source(source, path.extension(), context), context);
  });
}

Result<Tensor> read_tensor(const std::filesystem::path& path, std::string_view name,
                           const Context& context) noexcept {
  return guarded(path.native(), [&] {
    Source source = Source::open(path);
    source.wanted = name;
    return tensor_named(read_source(source, path.extension(), context), name).to_device(context).value();
  });
}

Result<Contents> read_bytes(std::span<const std::byte> bytes, const Context& context) noexcept {
  return guarded("read_bytes", [&] { return on_device(read_source(Source(bytes), {}, context), context); });
}

}  // namespace raglan::io

// One reader for each format. They refuse by throwing, and leave it to the caller to name the file.
#pragma once

#include <raglan/io.h>

#include "io/formats/stored_tensor.h"

namespace raglan::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr std::uint64_t mxnet_magic = 0x112;

Contents read_npy(const Source& source, const Context& context);
Contents read_npz(const Source& source, const Context& context);
Contents read_safetensors(const Source& source, const Context& context);
Contents read_paddle(const Source& source, const Context& context);
Contents read_mxnet(const Source& source, const Context& context);

/// Whether it starts as one of those formats does.
bool is_tensor_file(const Source& source);
/// With the reader that suits. The extension only decides who explains a damaged file.
Contents read_source(const Source& source, const std::filesystem::path& extension, const Context& context);
Tensor tensor_named(const Contents& contents, std::string_view name);

/// Takes all that comes before an array's data.
StoredTensor read_npy_header(Cursor& cursor);
inline constexpr std::size_t most_npy_header_bytes = 1 << 16;

}  // namespace raglan::io

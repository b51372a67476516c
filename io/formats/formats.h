// One reader for each format. They refuse by throwing, and leave it to the caller to name the file.
#pragma once

#include <raglan/io.h>

#include "io/formats/stored_tensor.h"

namespace raglan::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr std::uint64_t mxnet_magic = 0x112;

using Reader = Contents (*)(const Source& source, const Context& context);

Contents read_npy(const Source& source, const Context& context);
Contents read_npz(const Source& source, const Context& context);
Contents read_safetensors(const Source& source, const Context& context);
Contents read_paddle(const Source& source, const Context& context);
Contents read_mxnet(const Source& source, const Context& context);

/// Whether the file starts like one of these formats.
bool is_tensor_file(const Source& source);
/// Detects the format from the content. The extension is used only for a damaged file, to choose the reader
/// that reports the error.
Format format_of(const Source& source, const std::filesystem::path& extension);
/// Calls `reader`, and checks that the file did not change meanwhile and that no two tensors have one name.
Contents read_with(Reader reader, const Source& source, const Context& context);
/// Reads the file with the reader of its format.
Contents read_source(const Source& source, const std::filesystem::path& extension, const Context& context);
Tensor tensor_named(const Contents& contents, std::string_view name);

/// Reads everything that comes before an array's data.
StoredTensor read_npy_header(Cursor& cursor);
inline constexpr std::size_t max_npy_header_bytes = 1 << 16;

}  // namespace raglan::io

// Tensor files. Link `Raglan::io`. With a GPU context, tensors are read onto that GPU and can be written from
// it.
#pragma once

#include <raglan/tensor.h>

#include <cstddef>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace raglan::io {

/// The numbers are stable; new formats go at the end.
enum class Format : std::uint8_t { npy, npz, safetensors, paddle, mxnet };

[[nodiscard]] RAGLAN_API std::string_view name_of(Format format) noexcept;

using Metadata = std::map<std::string, std::string>;

/// What a file holds. Every tensor is contiguous, and writing to a tensor never changes the file.
struct RAGLAN_API Contents {
  Format format = Format::npy;
  /// In the file's order, or sorted by name for a safetensors file.
  TensorList tensors{};
  /// One for each tensor, or none if the file has no names.
  std::vector<std::string> names{};
  /// The metadata of a safetensors file, without the keys that hold LoDs.
  Metadata metadata{};

  /// Returns the file's only tensor. Refused unless there is exactly one.
  Result<Tensor> only() const noexcept;
  /// Finds a tensor by name, or by position if there are no names.
  Result<Tensor> find(std::string_view name) const noexcept;
  /// Tensors without names are keyed by their positions: "0", "1" and so on.
  [[nodiscard]] NamedTensors by_name() const;
};

/// Reads an `.npy`, `.npz`, safetensors, Paddle or MXNet file, and detects the format from the content. The
/// tensors own their elements, so nothing that later happens to the file affects them.
RAGLAN_API Result<Contents> read(const std::filesystem::path& path,
                                 const Context& context = Context::shared()) noexcept;

/// Like `read`, but a safetensors file of 1 MiB or more is memory-mapped, and its tensors are views of the
/// mapping. The file may be replaced or removed while they exist. Rewriting it in place changes the tensors,
/// or crashes the program.
RAGLAN_API Result<Contents> read_mapped(const std::filesystem::path& path,
                                        const Context& context = Context::shared()) noexcept;

/// Reads one tensor, by its name, or by its position if the file has no names. The other tensors of an `.npz`
/// or safetensors file are not read, and so may have any dtype.
RAGLAN_API Result<Tensor> read_tensor(const std::filesystem::path& path, std::string_view name,
                                      const Context& context = Context::shared()) noexcept;

/// Like `read`, for a file's bytes in memory. The bytes are copied.
RAGLAN_API Result<Contents> read_bytes(std::span<const std::byte> bytes,
                                       const Context& context = Context::shared()) noexcept;

// A write replaces the file atomically, so a failure leaves the old file intact.

/// Refuses a LoD and `bfloat16`, which the format cannot hold.
RAGLAN_API Status write_npy(const std::filesystem::path& path, const Tensor& tensor,
                            const Context& context = Context::shared()) noexcept;

/// Stores each LoD in the file's metadata, under keys that start with "raglan.". The keys of `metadata` may
/// not start with that prefix.
RAGLAN_API Status write_safetensors(const std::filesystem::path& path, const NamedTensors& tensors,
                                    const Metadata& metadata = {},
                                    const Context& context = Context::shared()) noexcept;

}  // namespace raglan::io

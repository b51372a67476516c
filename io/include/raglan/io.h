// Tensor files. Link `Raglan::io`. With a GPU's context, tensors are read onto that GPU and can be written
// from it.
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

[[nodiscard]] std::string_view name_of(Format format) noexcept;

using Metadata = std::map<std::string, std::string>;

/// What a file holds. Every tensor is contiguous, and writing to one never changes the file.
struct Contents {
  Format format = Format::npy;
  /// In the file's order; those of a safetensors file in the order of their names.
  TensorList tensors{};
  /// One for each tensor, or none if the file has no names.
  std::vector<std::string> names{};
  /// A safetensors file's, less the keys that hold LoDs.
  Metadata metadata{};

  /// Refused unless there is exactly one.
  Result<Tensor> only() const noexcept;
  /// By name, or by position if there are no names.
  Result<Tensor> find(std::string_view name) const noexcept;
  /// Tensors without names go by their positions: "0", "1" and so on.
  [[nodiscard]] NamedTensors by_name() const;
};

/// Reads `.npy`, `.npz`, safetensors, or what Paddle or MXNet saved, which it tells apart by content.
/// The tensors own their elements, so nothing that later happens to the file affects them.
Result<Contents> read(const std::filesystem::path& path, const Context& context = Context::shared()) noexcept;

/// As `read`, but the tensors of a safetensors file of 1 MiB or more are views of a mapping of it. While they
/// live the file may be replaced or removed. Rewriting it in place changes them, or crashes the program.
Result<Contents> read_mapped(const std::filesystem::path& path,
                             const Context& context = Context::shared()) noexcept;

/// One tensor, by its name, or by its position if the file has no names. The other tensors of an `.npz` or
/// safetensors file are not read, and so may have any dtype.
Result<Tensor> read_tensor(const std::filesystem::path& path, std::string_view name,
                           const Context& context = Context::shared()) noexcept;

/// As `read`, for a file's bytes, which are copied.
Result<Contents> read_bytes(std::span<const std::byte> bytes,
                            const Context& context = Context::shared()) noexcept;

// A write replaces the file in one step, so that a failure leaves the old one whole.

/// Refuses a LoD and `bfloat16`, which the format cannot hold.
Status write_npy(const std::filesystem::path& path, const Tensor& tensor,
                 const Context& context = Context::shared()) noexcept;

/// Keeps each LoD in the metadata, under keys that start with "raglan.", as those of `metadata` may not.
Status write_safetensors(const std::filesystem::path& path, const NamedTensors& tensors,
                         const Metadata& metadata = {}, const Context& context = Context::shared()) noexcept;

}  // namespace raglan::io

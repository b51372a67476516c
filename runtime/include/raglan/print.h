#pragma once

#include <raglan/rank_table.h>
#include <raglan/scalar.h>
#include <raglan/tensor.h>

#include <iosfwd>
#include <string>

namespace raglan {

// Human-readable text. Long dimensions and long tables show only their first and last items. `to_string`
// prints floats exactly, and `<<` prints as many significant digits as the stream's precision. The elements
// of a GPU tensor are not shown.

[[nodiscard]] RAGLAN_API std::string to_string(const Scalar& scalar);
[[nodiscard]] RAGLAN_API std::string to_string(const Shape& shape);
[[nodiscard]] RAGLAN_API std::string to_string(const Lod& lod);
[[nodiscard]] RAGLAN_API std::string to_string(const RankTable& table);
[[nodiscard]] RAGLAN_API std::string to_string(const TensorSpec& spec);
[[nodiscard]] RAGLAN_API std::string to_string(const Tensor& tensor);
[[nodiscard]] RAGLAN_API std::string to_string(const TensorList& tensors);

RAGLAN_API std::ostream& operator<<(std::ostream& stream, DType dtype);
RAGLAN_API std::ostream& operator<<(std::ostream& stream, Device device);
RAGLAN_API std::ostream& operator<<(std::ostream& stream, StatusCode code);
RAGLAN_API std::ostream& operator<<(std::ostream& stream, const Status& status);
RAGLAN_API std::ostream& operator<<(std::ostream& stream, const Shape& shape);
RAGLAN_API std::ostream& operator<<(std::ostream& stream, const Lod& lod);
RAGLAN_API std::ostream& operator<<(std::ostream& stream, const RankTable& table);
RAGLAN_API std::ostream& operator<<(std::ostream& stream, const TensorSpec& spec);
RAGLAN_API std::ostream& operator<<(std::ostream& stream, const Tensor& tensor);
RAGLAN_API std::ostream& operator<<(std::ostream& stream, const TensorList& tensors);

}  // namespace raglan

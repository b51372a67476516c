#pragma once

#include <raglan/rank_table.h>
#include <raglan/scalar.h>
#include <raglan/tensor.h>

#include <iosfwd>
#include <string>

namespace raglan {

// Text for people to read. Long dimensions and long tables are shortened to their ends. `to_string`
// gives floats exactly, and `<<` with as many significant digits as the stream's precision.

[[nodiscard]] std::string to_string(const Scalar& scalar);
[[nodiscard]] std::string to_string(const Shape& shape);
[[nodiscard]] std::string to_string(const Lod& lod);
[[nodiscard]] std::string to_string(const RankTable& table);
[[nodiscard]] std::string to_string(const TensorSpec& spec);
[[nodiscard]] std::string to_string(const Tensor& tensor);
[[nodiscard]] std::string to_string(const TensorList& tensors);

std::ostream& operator<<(std::ostream& stream, DType dtype);
std::ostream& operator<<(std::ostream& stream, StatusCode code);
std::ostream& operator<<(std::ostream& stream, const Status& status);
std::ostream& operator<<(std::ostream& stream, const Shape& shape);
std::ostream& operator<<(std::ostream& stream, const Lod& lod);
std::ostream& operator<<(std::ostream& stream, const RankTable& table);
std::ostream& operator<<(std::ostream& stream, const TensorSpec& spec);
std::ostream& operator<<(std::ostream& stream, const Tensor& tensor);
std::ostream& operator<<(std::ostream& stream, const TensorList& tensors);

}  // namespace raglan

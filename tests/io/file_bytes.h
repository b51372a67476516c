// Files of each format, put together field by field.
#pragma once

#include <cstdint>
#include <string>

namespace raglan::test {

/// Concatenates the raw bytes of the numbers.
std::string packed(const auto&... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

inline std::string npy(const std::string& dict, const std::string& data) {
  return "\x93NUMPY" + packed(std::uint16_t{1}, static_cast<std::uint16_t>(dict.size())) + dict + data;
}

inline std::string safetensors(const std::string& header, const std::string& data) {
  return packed(header.size()) + header + data;
}

/// `levels` holds the encoded LoD: the number of levels, then each level's size and offsets.
inline std::string paddle_record(const std::string& levels, const std::string& description,
                                 const std::string& data) {
  return packed(0) + levels + packed(0, static_cast<int>(description.size())) + description + data;
}

inline constexpr std::uint32_t mxnet_1 = 0xF993FAC8;
inline constexpr std::uint32_t mxnet_2 = 0xF993FAC9;
inline constexpr std::uint32_t mxnet_3 = 0xF993FACA;

inline std::string mxnet(std::int64_t count, const std::string& arrays,
                         const std::string& names = packed(0L)) {
  return packed(0x112L, 0L, count) + arrays + names;
}

}  // namespace raglan::test

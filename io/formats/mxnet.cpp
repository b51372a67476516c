// MXNet's list of arrays, followed by their names if they have any.
#include "io/formats/formats.h"

namespace raglan::io {
namespace {

constexpr std::uint32_t version_1 = 0xF993FAC8;
constexpr std::uint32_t version_2 = 0xF993FAC9;
constexpr std::uint32_t version_3 = 0xF993FACA;

constexpr auto dtype_codes = std::to_array<DTypeCode<std::int32_t>>({{0, DType::float32},
                                                                     {1, DType::float64},
                                                                     {2, DType::float16},
                                                                     {3, DType::uint8},
                                                                     {4, DType::int32},
                                                                     {5, DType::int8},
                                                                     {6, DType::int64},
                                                                     {7, DType::boolean},
                                                                     {8, DType::int16},
                                                                     {9, DType::uint16},
                                                                     {10, DType::uint32},
                                                                     {11, DType::uint64},
                                                                     {12, DType::bfloat16}});

std::vector<std::int64_t> read_sizes(Cursor& cursor) {
  const auto version = cursor.number<std::uint32_t>("the version");
  // The oldest arrays have no version, and start with their rank.
  const bool is_oldest = version < version_1 || version > version_3;
  if (is_oldest && version > 32) {
    refuse_file("it is corrupt: {} is neither a known version nor a rank", version);
  }
  if (version == version_2 || version == version_3) {
    const auto storage = cursor.number<std::int32_t>("the storage type");
    if (storage != 0) {
      refuse(StatusCode::unsupported,
             "it is sparse (storage type {}); save it dense, with tostype('default')", storage);
    }
  }
  const std::int32_t rank =
      is_oldest ? static_cast<std::int32_t>(version) : cursor.number<std::int32_t>("the rank");
  if (rank < (version == version_3 ? 0 : 1)) refuse_file("it holds no array: its rank is {}", rank);
  if (rank > max_rank) {
    refuse(StatusCode::invalid_shape, "it has rank {}, but the limit is {}", rank, max_rank);
  }
  std::vector<std::int64_t> sizes(rank);
  for (std::int64_t& size : sizes) {
    size = is_oldest ? cursor.number<std::uint32_t>("the shape") : cursor.number<std::int64_t>("the shape");
  }
  return sizes;
}

Tensor read_array(Cursor& cursor, const Context& context) {
  const std::vector<std::int64_t> sizes = read_sizes(cursor);
  cursor.skip(8, "the device");
  const auto code = cursor.number<std::int32_t>("the dtype");
  const auto dtype = dtype_coded(dtype_codes, code);
  if (!dtype) refuse(StatusCode::unsupported, "MXNet's dtype {} is not supported", code);
  return StoredTensor(*dtype, sizes).read(cursor, context);
}

}  // namespace

Contents read_mxnet(const Source& source, const Context& context) {
  constexpr int min_array_bytes = 20;
  Cursor cursor(source);
  if (cursor.number<std::uint64_t>("the magic number") != mxnet_magic) {
    refuse_file("it lacks MXNet's magic number");
  }
  cursor.skip(8, "the reserved field");

  Contents contents{Format::mxnet};
  const std::uint64_t arrays = cursor.count(min_array_bytes, "the number of arrays");
  for (std::uint64_t i = 0; i < arrays; ++i) {
    contents.tensors.push_back(
        within(format("MXNet array {}", i), [&] { return read_array(cursor, context); }));
  }
  const auto names = cursor.number<std::uint64_t>("the number of names");
  if (names != 0 && names != arrays) {
    refuse_file("it is corrupt: it has {} arrays and {} names", arrays, names);
  }
  for (std::uint64_t i = 0; i < names; ++i) {
    contents.names.emplace_back(cursor.take(cursor.number<std::uint64_t>("a name's length"), "a name"));
  }
  if (!cursor.at_end()) refuse_file("it is corrupt: {} bytes follow the names", cursor.left());
  return contents;
}

}  // namespace raglan::io

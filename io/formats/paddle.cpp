// Paddle's records, end to end: a LoD, a protobuf message with the dtype and shape, and the elements.
#include <cstring>

#include "io/formats/formats.h"

namespace raglan::io {
namespace {

constexpr auto dtype_codes = std::to_array<DTypeCode<std::uint64_t>>({{0, DType::boolean},
                                                                      {1, DType::int16},
                                                                      {2, DType::int32},
                                                                      {3, DType::int64},
                                                                      {4, DType::float16},
                                                                      {5, DType::float32},
                                                                      {6, DType::float64},
                                                                      {20, DType::uint8},
                                                                      {21, DType::int8},
                                                                      {22, DType::bfloat16}});

void expect_version_0(Cursor& cursor, std::string_view what) {
  const auto version = cursor.number<std::uint32_t>(what);
  if (version != 0) refuse(StatusCode::unsupported, "{} is {}, expected 0", what, version);
}

Lod read_lod(Cursor& cursor) {
  constexpr std::size_t word = sizeof(std::int64_t);
  std::vector<std::vector<std::int64_t>> levels;
  for (std::uint64_t left = cursor.count(word, "the number of LoD levels"); left > 0; --left) {
    const std::string stored = cursor.take(cursor.number<std::uint64_t>("a LoD level's size"), "a LoD level");
    if (stored.empty() || stored.size() % word != 0) {
      refuse_file("LoD level {} has {} bytes, expected a positive multiple of 8", levels.size(),
                  stored.size());
    }
    std::memcpy(levels.emplace_back(stored.size() / word).data(), stored.data(), stored.size());
  }
  return Lod::from_offsets(levels).value();
}

std::uint64_t read_varint(Cursor& cursor) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const std::uint64_t byte = cursor.number<std::uint8_t>("a number of the description");
    if (shift == 63 && byte > 1) break;
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  refuse_file("the description is corrupt: a number has more than 64 bits");
}

StoredTensor read_description(const std::string& message) {
  constexpr std::uint64_t dtype_tag = 0x08;
  constexpr std::uint64_t size_tag = 0x10;
  const Source source(std::as_bytes(std::span(message)));
  Cursor cursor(source);
  if (read_varint(cursor) != dtype_tag) {
    refuse_file("the description is corrupt: it does not start with a dtype");
  }
  const std::uint64_t code = read_varint(cursor);
  const auto dtype = dtype_coded(dtype_codes, code);
  if (!dtype) refuse(StatusCode::unsupported, "Paddle's dtype {} is not supported", code);
  std::vector<std::int64_t> sizes;
  while (!cursor.at_end()) {
    if (read_varint(cursor) != size_tag) {
      refuse_file("the description is corrupt: it has a field that is not a size");
    }
    sizes.push_back(static_cast<std::int64_t>(read_varint(cursor)));
  }
  return {*dtype, sizes};
}

Tensor read_record(Cursor& cursor, const Context& context) {
  expect_version_0(cursor, "the record's version");
  const Lod lod = read_lod(cursor);
  expect_version_0(cursor, "the tensor's version");
  const std::string description =
      cursor.take(cursor.number<std::uint32_t>("the description's size"), "the description");
  return read_description(description).read(cursor, context).with_lod(lod).value();
}

}  // namespace

Contents read_paddle(const Source& source, const Context& context) {
  Contents contents{Format::paddle};
  for (Cursor cursor(source); !cursor.at_end();) {
    contents.tensors.push_back(within(format("Paddle record {}", contents.tensors.size()),
                                      [&] { return read_record(cursor, context); }));
  }
  return contents;
}

}  // namespace raglan::io

// NumPy's array file: a magic string, a version, a Python dict as text, and the elements.
#include <algorithm>
#include <charconv>

#include "io/formats/formats.h"
#include "io/support/atomic_file.h"

namespace raglan::io {
namespace {

constexpr auto dtype_codes = std::to_array<DTypeCode<std::string_view>>({{"f4", DType::float32},
                                                                         {"f8", DType::float64},
                                                                         {"f2", DType::float16},
                                                                         {"i1", DType::int8},
                                                                         {"u1", DType::uint8},
                                                                         {"i4", DType::int32},
                                                                         {"i8", DType::int64},
                                                                         {"b1", DType::boolean},
                                                                         {"i2", DType::int16},
                                                                         {"u2", DType::uint16},
                                                                         {"u4", DType::uint32},
                                                                         {"u8", DType::uint64}});

/// Parses the few kinds of Python literal that a header contains.
class Literals {
 public:
  explicit Literals(std::string_view text) : rest_(text) {}

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(in_quotes(token));
  }

  std::string_view string() {
    const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    const std::size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) fail("a string");
    return std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
  }

  bool boolean() {
    if (accept("True")) return true;
    expect("False");
    return false;
  }

  std::vector<std::int64_t> tuple() {
    std::vector<std::int64_t> sizes;
    expect("(");
    items_until(")", [&] {
      skip_spaces();
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), sizes.emplace_back());
      if (error != std::errc()) fail("a size");
      rest_.remove_prefix(end - rest_.data());
      accept("L");  // Python 2 wrote this suffix on long integers.
    });
    return sizes;
  }

  void items_until(std::string_view closer, const auto& read_item) {
    while (!accept(closer)) {
      read_item();
      if (accept(",")) continue;
      expect(closer);
      return;
    }
  }

 private:
  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }
  [[noreturn]] void fail(std::string_view wanted) const {
    refuse_file("the header is corrupt: expected {} at {}", wanted, in_quotes(rest_));
  }

  std::string_view rest_;
};

DType dtype_of_descr(std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  if (const auto dtype = dtype_coded(dtype_codes, code)) return *dtype;
  if (code.starts_with('O')) {
    refuse(StatusCode::unsupported,
           "it holds Python objects as a pickle, which is never read; save a numeric array");
  }
  refuse(StatusCode::unsupported, "the dtype {} is not supported; convert it with astype", in_quotes(descr));
}

StoredTensor parse_header(std::string_view text) {
  std::optional<std::string_view> descr;
  std::optional<bool> fortran_order;
  std::optional<std::vector<std::int64_t>> shape;
  Literals literals(text);
  literals.expect("{");
  literals.items_until("}", [&] {
    const std::string_view key = literals.string();
    literals.expect(":");
    if (key == "descr") {
      if (literals.accept("[")) {
        refuse(StatusCode::unsupported, "a structured dtype is not supported; save each field");
      }
      descr = literals.string();
    } else if (key == "fortran_order") {
      fortran_order = literals.boolean();
    } else if (key == "shape") {
      shape = literals.tuple();
    } else {
      refuse_file("the header is corrupt: it has the key {}", in_quotes(key));
    }
  });
  if (!descr || !fortran_order || !shape) {
    refuse_file("the header is corrupt: it lacks descr, fortran_order or shape");
  }
  StoredTensor stored(dtype_of_descr(*descr), *shape);
  stored.big_endian = descr->starts_with('>');
  stored.column_major = *fortran_order;
  return stored;
}

std::string header_for(const Tensor& tensor) {
  const auto* const code =
      std::ranges::find(dtype_codes, tensor.dtype(), &DTypeCode<std::string_view>::dtype);
  if (code == dtype_codes.end()) {
    refuse(StatusCode::invalid_dtype, ".npy cannot hold {}; write .safetensors", tensor.dtype());
  }
  std::string sizes;
  for (const std::int64_t size : tensor.shape()) sizes += format("{}, ", size);
  std::string dict = format("{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }",
                            size_of(tensor.dtype()) == 1 ? "|" : "<", code->code, sizes);
  // The data starts on a multiple of 64 bytes.
  constexpr std::size_t before_dict = npy_magic.size() + 4;
  dict.resize(((before_dict + dict.size()) / 64 + 1) * 64 - before_dict, ' ');
  dict.back() = '\n';
  return std::string(npy_magic) +
         std::string{1, 0, static_cast<char>(dict.size()), static_cast<char>(dict.size() >> 8)} + dict;
}

}  // namespace

StoredTensor read_npy_header(Cursor& cursor) {
  if (cursor.take(npy_magic.size(), "the magic string") != npy_magic) {
    refuse_file("it is not a NumPy array");
  }
  const int major = cursor.number<std::uint8_t>("the version");
  const int minor = cursor.number<std::uint8_t>("the version");
  if (major < 1 || major > 3) {
    refuse(StatusCode::unsupported, "it has .npy version {}.{}, expected 1.0 to 3.0", major, minor);
  }
  const std::uint32_t length = major == 1 ? cursor.number<std::uint16_t>("the header's length")
                                          : cursor.number<std::uint32_t>("the header's length");
  if (length > max_npy_header_bytes) {
    refuse_file("the header has {} bytes, but the limit is {}", length, max_npy_header_bytes);
  }
  return parse_header(cursor.take(length, "the header"));
}

// Repeated `numpy.save` calls on one open file put several arrays end to end.
Contents read_npy(const Source& source, const Context& context) {
  Contents contents{Format::npy};
  Cursor cursor(source);
  do {
    contents.tensors.push_back(read_npy_header(cursor).read(cursor, context));
  } while (cursor.is_at(npy_magic));
  if (!cursor.at_end()) refuse_file("it is corrupt: {} bytes follow the array", cursor.left());
  return contents;
}

Status write_npy(const std::filesystem::path& path, const Tensor& tensor, const Context& context) noexcept {
  return guarded(path.native(), [&] {
    if (!tensor.lod().empty()) {
      refuse(StatusCode::invalid_lod,
             ".npy would lose the tensor's LoD; write .safetensors, or drop the LoD first");
    }
    const std::string header = header_for(tensor);
    AtomicFile file(path);
    file.append(header);
    file.append(tensor, context);
    file.commit();
  });
}

}  // namespace raglan::io

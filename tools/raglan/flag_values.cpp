#include "tools/raglan/flag_values.h"

#include <raglan/initializer_spec.h>
#include <raglan/io.h>
#include <raglan/raglan.h>

#include <algorithm>
#include <charconv>

#include "io/formats/cursor.h"
#include "runtime/core/element.h"

namespace raglan::tool {
namespace {

namespace fs = std::filesystem;
using Integers = std::vector<std::int64_t>;
using registry::Type;

bool is_there(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

template <class Number>
std::optional<Scalar> read_whole_text(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional<Scalar>(number)
                                                                  : std::nullopt;
}

Scalar number_from(std::string_view text) {
  if (text == "true" || text == "True") return true;
  if (text == "false" || text == "False") return false;
  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  for (const auto read :
       {read_whole_text<std::int64_t>, read_whole_text<std::uint64_t>, read_whole_text<double>}) {
    if (const auto number = read(digits)) return *number;
  }
  refuse(StatusCode::invalid_argument, "{} is not a number", in_quotes(text));
}

/// `2,3`, `[2, 3]`, `(2, 3)`, or one to a line.
std::vector<Scalar> numbers_from(std::string_view text) {
  constexpr std::string_view separators = ",;[]()\" \t\r\n";
  std::vector<Scalar> numbers;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    numbers.push_back(number_from(text.substr(start, end - start)));
    start = text.find_first_not_of(separators, end);
  }
  return numbers;
}

/// The tensors that FILE or FILE:NAME stands for. A file's own name may have a colon too.
io::Contents contents_at(const std::string& place) {
  for (std::size_t colon = place.find(':'); colon != std::string::npos && !is_there(place);
       colon = place.find(':', colon + 1)) {
    const std::string path = place.substr(0, colon);
    if (!is_there(path)) continue;
    io::Contents all = io::read(path).value();
    for (std::size_t i = all.names.size(); i < all.tensors.size(); ++i) {
      all.names.push_back(std::to_string(i));
    }
    const std::string name = place.substr(colon + 1);
    if (std::ranges::count(all.names, name) == 0) {
      const std::vector<std::string_view> names(all.names.begin(), all.names.end());
      const std::string advice = did_you_mean(name, names);
      refuse(StatusCode::invalid_argument, "{} has no tensor {}{}", path, in_quotes(name),
             advice.empty() ? "; it has " + listed(names) : advice);
    }
    return {.format = all.format, .tensors = {all.find(name).value()}};
  }
  return io::read(place).value();
}

Tensor tensor_at(const std::string& place) {
  const io::Contents contents = contents_at(place);
  if (contents.tensors.size() == 1) return contents.tensors[0];
  refuse(StatusCode::invalid_argument, "{} has {} tensors; pick one, as in {}:{}", place,
         contents.tensors.size(), place, contents.names.empty() ? "0" : printable(contents.names[0]));
}

/// Names such as "out.9" and "out.10" go in the order of their numbers.
TensorList list_at(const std::string& place) {
  const io::Contents contents = contents_at(place);
  if (contents.format != io::Format::safetensors || contents.names.empty()) return contents.tensors;
  std::vector<std::string> names = contents.names;
  std::ranges::sort(names, {}, [](const std::string& name) {
    return std::tuple(name.substr(0, name.find_last_not_of("0123456789") + 1), name.size(), name);
  });
  const io::NamedTensors by_name = contents.by_name();
  TensorList list(names.size());
  std::ranges::transform(names, list.begin(), [&](const std::string& name) { return by_name.at(name); });
  return list;
}

std::vector<Scalar> numbers_in(const Tensor& tensor) {
  if (tensor.rank() > 2 || (tensor.rank() == 2 && tensor.shape()[1] != 1)) {
    refuse(StatusCode::invalid_shape, "the file holds shape {}, expected a list of numbers", tensor.shape());
  }
  std::vector<Scalar> numbers;
  for (std::int64_t i = 0; i < tensor.elements(); ++i) {
    numbers.push_back(read_element(static_cast<const std::byte*>(tensor.data()) + i * size_of(tensor.dtype()),
                                   tensor.dtype()));
  }
  return numbers;
}

/// From the numbers themselves, a tensor file, or a text file.
std::vector<Scalar> numbers_at(const std::string& place) {
  if (place.find_first_not_of("0123456789+-,[]() ") == std::string::npos) return numbers_from(place);
  if (!is_there(place)) return numbers_in(tensor_at(place));
  return guarded(place,
                 [&] {
                   const io::Source source = io::Source::open(place);
                   std::string_view text = io::as_text(source.bytes);
                   if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
                   if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
                     refuse(StatusCode::invalid_file, "it is UTF-16; save it as UTF-8");
                   }
                   // Every tensor format has a zero byte near its start, and text has none.
                   if (text.find('\0') == std::string_view::npos) return numbers_from(text);
                   return numbers_in(io::read_bytes(source.bytes)->only().value());
                 })
      .value();
}

Lod lod_from(const InputFlags& flags) {
  if (!flags.lengths.empty() && !flags.offsets.empty()) {
    refuse(StatusCode::invalid_argument, "give lengths or offsets, not both");
  }
  std::vector<Integers> levels;
  for (const std::string& place : flags.lengths.empty() ? flags.offsets : flags.lengths) {
    Integers& level = levels.emplace_back();
    for (const Scalar& number : numbers_at(place)) {
      level.push_back(static_cast<std::int64_t>(
          to_element("a length or offset", number, DType::int64, Overflow::refused).bits));
    }
  }
  return (flags.lengths.empty() ? Lod::from_offsets(levels) : Lod::from_lengths(levels)).value();
}

}  // namespace

registry::Attribute attribute_from(const registry::Parameter& attr, const std::string& text) {
  switch (attr.type) {
    case Type::numbers: return numbers_from(text);
    case Type::text: return text;
    case Type::initializer: return init::from_spec(text).value();
    default: return number_from(text);
  }
}

registry::Value input_from(const registry::Parameter& input, const InputFlags& flags) {
  if (input.type == Type::tensor_list) {
    TensorList list;
    for (const std::string& place : flags.files) std::ranges::move(list_at(place), std::back_inserter(list));
    return list;
  }
  if (flags.files.size() > 1) {
    refuse(StatusCode::invalid_argument, "it takes one file, but {} were given", flags.files.size());
  }
  const Lod lod = lod_from(flags);
  if (flags.files.empty() && input.type == Type::tensor) {
    refuse(StatusCode::invalid_argument, "it has a LoD, but no file");
  }
  Tensor tensor =
      flags.files.empty() ? Tensor::empty(DType::uint8, {lod.rows(), 0}).value() : tensor_at(flags.files[0]);
  if (!lod.empty()) tensor = tensor.with_lod(lod).value();
  if (input.type == Type::tensor) return tensor;
  return lod_rank_table(tensor, {.level = flags.level}).value();
}

}  // namespace raglan::tool

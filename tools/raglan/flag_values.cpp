#include "tools/raglan/flag_values.h"

#include <raglan/initializer_spec.h>
#include <raglan/io.h>
#include <raglan/raglan.h>

#include <algorithm>
#include <charconv>

#include "io/formats/formats.h"
#include "runtime/core/element.h"
#include "tools/text/decode.h"

namespace raglan::tool {
namespace {

namespace fs = std::filesystem;
using Integers = std::vector<std::int64_t>;
using registry::Type;

bool path_exists(const std::string& path) {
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

/// Parses `2,3`, `[2, 3]`, `(2, 3)`, or one number on each line.
std::vector<Scalar> numbers_from(std::string_view text) {
  constexpr std::string_view separators = ",;[]()\" \t\r\n";
  if (std::ranges::count(text, '[') > 1) {
    refuse(StatusCode::invalid_argument, "{} has several lists, expected one", in_quotes(text));
  }
  std::vector<Scalar> numbers;
  bool has_empty_cell = text.find("\"\"") != std::string_view::npos;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    numbers.push_back(number_from(text.substr(start, end - start)));
    start = text.find_first_not_of(separators, end);
    if (start == std::string_view::npos) break;
    const auto ends_cell = [](char letter) { return letter == ',' || letter == ';'; };
    has_empty_cell |= std::ranges::count_if(text.substr(end, start - end), ends_cell) > 1;
  }
  if (has_empty_cell) refuse(StatusCode::invalid_argument, "{} has an empty cell", in_quotes(text));
  return numbers;
}

/// The tensors that FILE or FILE:NAME stands for. A file's own name may have a colon too.
io::Contents contents_at(const std::string& place) {
  for (std::size_t colon = place.find(':'); colon != std::string::npos && !path_exists(place);
       colon = place.find(':', colon + 1)) {
    const std::string path = place.substr(0, colon);
    if (!path_exists(path)) continue;
    return {.tensors = {io::read_tensor(path, place.substr(colon + 1)).value()}};
  }
  return io::read(place).value();
}

Tensor only_tensor(const io::Contents& contents, const std::string& place) {
  if (contents.tensors.size() == 1) return contents.tensors[0];
  refuse(StatusCode::invalid_argument, "{} has {} tensor{s}; pick one, as in {}:{}", place,
         contents.tensors.size(), place, contents.names.empty() ? "0" : printable(contents.names[0]));
}

/// Sorts names such as "out.9" and "out.10" by their numbers.
TensorList list_at(const std::string& place) {
  const io::Contents contents = contents_at(place);
  if (contents.format != io::Format::safetensors || contents.names.empty()) return contents.tensors;
  std::vector<std::string> names = contents.names;
  std::ranges::sort(names, {}, [](const std::string& name) {
    return std::tuple(name.substr(0, name.find_last_not_of("0123456789") + 1), name.size(), name);
  });
  const NamedTensors by_name = contents.by_name();
  TensorList list(names.size());
  std::ranges::transform(names, list.begin(), [&](const std::string& name) { return by_name.at(name); });
  return list;
}

std::vector<Scalar> numbers_in(const Tensor& tensor) {
  if (tensor.rank() > 2 || (tensor.rank() == 2 && tensor.shape()[1] != 1)) {
    refuse(StatusCode::invalid_shape, "the file holds shape {}, expected a list of numbers", tensor.shape());
  }
  std::vector<Scalar> numbers;
  numbers.reserve(tensor.elements());
  for (std::int64_t i = 0; i < tensor.elements(); ++i) {
    numbers.push_back(read_element(static_cast<const std::byte*>(tensor.data()) + i * size_of(tensor.dtype()),
                                   tensor.dtype()));
  }
  return numbers;
}

/// A spreadsheet error such as "#N/A" also starts with '#'. It marks a missing number, so it is left in place
/// to be refused.
std::string_view without_comment(std::string_view line) {
  const std::size_t mark = std::min(line.find('#'), line.size());
  for (const std::string_view error : {"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
    if (line.substr(mark).starts_with(error)) return line;
  }
  return line.substr(0, mark);
}

using Levels = std::vector<std::vector<Scalar>>;

/// Nested lists give several LoD levels. Other text is one level, as a row or a column, perhaps with
/// comments.
Levels levels_from(std::string_view text) {
  Levels levels;
  if (std::ranges::count(text, '[') > 1) {
    for (std::size_t open = text.find('[', text.find('[') + 1); open != std::string_view::npos;
         open = text.find('[', open + 1)) {
      levels.push_back(numbers_from(text.substr(open, text.find(']', open) - open)));
    }
    return levels;
  }
  std::vector<Scalar>& numbers = levels.emplace_back();
  std::size_t lines = 0;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string_view line = text.substr(start, end - start);
    const std::vector<Scalar> row = numbers_from(without_comment(line));
    numbers.insert(numbers.end(), row.begin(), row.end());
    lines += row.empty() ? 0 : 1;
    start = end + 1;
  }
  if (lines > 1 && numbers.size() > lines && text.find('[') == std::string_view::npos) {
    refuse(StatusCode::invalid_shape, "it is a table, expected one row or one column");
  }
  return levels;
}

/// `place` is the numbers themselves, a tensor file, or a text file.
Levels levels_at(const std::string& place) {
  if (place.find_first_not_of("0123456789+-,[]() \n") == std::string::npos) return levels_from(place);
  if (!path_exists(place)) return {numbers_in(only_tensor(contents_at(place), place))};
  // Read once, since it may be a pipe.
  const io::Source source = guarded(place, [&] { return io::Source::open(place); }).value();
  const auto read = [&]() -> Levels {
    constexpr std::uint64_t max_text_bytes = 1 << 30;
    if (source.size() < max_text_bytes && !io::is_tensor_file(source)) {
      const std::string text = text::decode(source.bytes_from(0));
      if (text.find('\0') == std::string::npos) return levels_from(text);
    }
    return {numbers_in(
        only_tensor(io::read_source(source, fs::path(place).extension(), Context::shared()), place))};
  };
  return guarded(place, read).value();
}

Lod lod_from(const InputFlags& flags) {
  std::vector<Integers> levels;
  for (const std::string& place : flags.lengths.empty() ? flags.offsets : flags.lengths) {
    for (const std::vector<Scalar>& numbers : levels_at(place)) {
      Integers& level = levels.emplace_back();
      for (const Scalar& number : numbers) {
        level.push_back(
            static_cast<std::int64_t>(to_element("an entry", number, DType::int64, Overflow::refused).bits));
      }
    }
  }
  return (flags.lengths.empty() ? Lod::from_offsets(levels) : Lod::from_lengths(levels)).value();
}

TensorList list_from(const InputFlags& flags) {
  TensorList list;
  for (const std::string& place : flags.files) std::ranges::move(list_at(place), std::back_inserter(list));
  return list;
}

Tensor tensor_from(const registry::Parameter& input, const InputFlags& flags, const Lod& lod) {
  const bool is_table = input.type == Type::rank_table;
  if (flags.files.size() > 1) {
    refuse(StatusCode::invalid_argument, "it takes one file, but {} were given", flags.files.size());
  }
  if (flags.files.empty() && !is_table) refuse(StatusCode::invalid_argument, "it has a LoD, but no file");
  if (flags.files.empty()) return Tensor::empty({DType::uint8, Shape({lod.rows(), 0}), lod}).value();
  const io::Contents contents = contents_at(flags.files[0]);
  if (is_table && lod.empty() && std::ranges::all_of(contents.tensors, &Lod::empty, &Tensor::lod)) {
    refuse(StatusCode::invalid_lod, "{} has no LoD to rank; give the batch itself, or --{}-lengths",
           flags.files[0], input.name);
  }
  Tensor tensor = only_tensor(contents, flags.files[0]);
  if (lod.empty()) return tensor;
  if (tensor.rank() == 0 || tensor.shape()[0] != lod.rows()) {
    refuse(StatusCode::invalid_lod, "its LoD covers {} row{s}, but {} has shape {}", lod.rows(),
           flags.files[0], tensor.shape());
  }
  return tensor.with_lod(lod).value();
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
  const std::string flag = format("--{}", input.name);
  if (!flags.lengths.empty() && !flags.offsets.empty()) {
    refuse(StatusCode::invalid_argument, "give {}-lengths or {}-offsets, not both", flag, flag);
  }
  const Lod lod = guarded(flag + (flags.lengths.empty() ? "-offsets" : "-lengths"), [&] {
                    return lod_from(flags);
                  }).value();
  return guarded(flag,
                 [&]() -> registry::Value {
                   if (input.type == Type::tensor_list) return list_from(flags);
                   Tensor tensor = tensor_from(input, flags, lod);
                   if (input.type == Type::tensor) return tensor;
                   return lod_rank_table(tensor, {.level = flags.level}).value();
                 })
      .value();
}

}  // namespace raglan::tool

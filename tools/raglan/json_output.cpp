#include "tools/raglan/json_output.h"

#include <nlohmann/json.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <ostream>

#include "runtime/core/element.h"
#include "runtime/core/refuse.h"
#include "runtime/core/tensor_internals.h"

namespace raglan::tool {
namespace {

std::string string_json(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// A float32 is printed with its shortest digits, unless parsing those as a double would round to a different
/// float32.
std::string real_json(double value, DType dtype) {
  if (!std::isfinite(value)) return '"' + text_of(value) + '"';
  std::array<char, 32> digits{};
  char* const first = digits.data();
  char* last =
      std::to_chars(first, first + digits.size(), static_cast<float>(dtype == DType::float32 ? value : 0))
          .ptr;
  double back = 0;
  std::from_chars(first, last, back);
  if (dtype != DType::float32 || static_cast<float>(back) != value) {
    last = std::to_chars(first, first + digits.size(), value).ptr;
  }
  const std::string text(first, last);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

class Writer {
 public:
  enum class Bools { as_numbers, as_words };

  Writer(std::ostream& out, Bools bools) : out_(out), bools_(bools) {}

  void write(const Tensor& given) {
    const Tensor tensor = given.is_contiguous() ? given : given.clone().value();
    out_ << R"({"dtype":")" << name_of(tensor.dtype()) << R"(","shape":)";
    write(IntList(tensor.shape()));
    if (!tensor.lod().empty()) {
      out_ << R"(,"lod":)";
      list(tensor.lod().depth(),
           [&](std::int64_t level) { write(IntList(tensor.lod().offsets(static_cast<int>(level)))); });
    }
    out_ << R"(,"data":)";
    list(tensor.elements(), [&](std::int64_t i) {
      element(TensorInternals::bytes(tensor) + i * size_of(tensor.dtype()), tensor.dtype());
    });
    out_ << '}';
  }

  void write(const TensorList& tensors) {
    list(std::ssize(tensors), [&](std::int64_t i) { write(tensors[i]); });
  }
  void write(const std::string& text) { out_ << string_json(text); }

  void member(std::string_view name, const auto& value, bool is_first) {
    out_ << (is_first ? "" : ",") << string_json(name) << ':';
    write(value);
  }

 private:
  void write(IntList integers) {
    list(std::ssize(integers), [&](std::int64_t i) { out_ << integers[i]; });
  }

  void list(std::int64_t count, const auto& write_item) {
    out_ << '[';
    for (std::int64_t i = 0; i < count && out_; ++i) {
      if (i > 0) out_ << ',';
      write_item(i);
    }
    out_ << ']';
  }

  void element(const std::byte* address, DType dtype) {
    const Scalar number = read_element(address, dtype);
    if (dtype == DType::boolean && bools_ == Bools::as_words) {
      out_ << (number.integer() != 0 ? "true" : "false");
    } else {
      out_ << (is_int64_or_uint64(number) ? text_of(number) : real_json(number.real(), dtype));
    }
  }

  std::ostream& out_;
  Bools bools_;
};

}  // namespace

bool holds_lone_tensor(const io::Contents& contents) {
  return contents.tensors.size() == 1 &&
         (contents.format == io::Format::npy || contents.format == io::Format::paddle);
}

NamedTensors columns_of(const RankTable& table) {
  return {{"indices", *Tensor::view(table.indices().data(), {table.size()})},
          {"lengths", *Tensor::view(table.lengths().data(), {table.size()})}};
}

void write_json(std::ostream& out, const io::Contents& contents) {
  Writer writer(out, Writer::Bools::as_words);
  out << '{';
  if (holds_lone_tensor(contents)) {
    writer.member("tensor", contents.tensors[0], true);
  } else if (contents.names.empty() && contents.format != io::Format::npz &&
             contents.format != io::Format::safetensors) {
    writer.member("list", contents.tensors, true);
  } else {
    out << R"("tensors":{)";
    for (std::size_t i = 0; i < contents.names.size(); ++i) {
      writer.member(contents.names[i], contents.tensors[i], i == 0);
    }
    out << '}';
  }
  if (!contents.metadata.empty()) {
    out << R"(,"metadata":{)";
    for (bool is_first = true; const auto& [key, value] : contents.metadata) {
      writer.member(key, value, std::exchange(is_first, false));
    }
    out << '}';
  }
  out << '}';
}

void write_json(std::ostream& out, const registry::Call& answered) {
  Writer writer(out, Writer::Bools::as_numbers);
  const auto write_values = [&](const std::map<std::string, registry::Value>& values) {
    bool is_first = true;
    const auto add = [&](std::string_view name, const auto& value) {
      writer.member(name, value, std::exchange(is_first, false));
    };
    for (const auto& [name, value] : values) {
      if (const auto* table = std::get_if<RankTable>(&value)) {
        for (const auto& [column, tensor] : columns_of(*table)) add(column, tensor);
      } else if (const auto* list = std::get_if<TensorList>(&value)) {
        add(name, *list);
      } else {
        add(name, std::get<Tensor>(value));
      }
    }
  };
  out << R"({"outputs":{)";
  write_values(answered.outputs);
  if (!answered.output_grads.empty()) {
    out << R"(},"input_grads":{)";
    write_values(answered.input_grads);
  }
  out << "}}";
}

}  // namespace raglan::tool

#include "tools/raglan/json_values.h"

#include <raglan/initializer_spec.h>
#include <raglan/ops/lod_rank_table.h>

#include <algorithm>

#include "runtime/core/element.h"
#include "runtime/core/refuse.h"
#include "runtime/core/tensor_internals.h"

namespace raglan::tool {
namespace {

const Json& member(const std::string& name, const Json& object, const char* key) {
  if (!object.contains(key)) refuse(StatusCode::invalid_argument, "{} has no \"{}\"", name, key);
  return object[key];
}

const Json::array_t& as_array(const std::string& name, const Json& json) {
  if (!json.is_array()) {
    refuse(StatusCode::invalid_argument, "{} is a JSON {}, expected an array", name, json.type_name());
  }
  return json.get_ref<const Json::array_t&>();
}

std::optional<Scalar> as_number(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_unsigned()) return json.get<std::uint64_t>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number_float()) return json.get<double>();
  if (json.is_string()) return registry::special_number(json.get_ref<const std::string&>());
  return std::nullopt;
}

Scalar read_number(std::string_view name, const Json& json) {
  if (const auto number = as_number(json)) return *number;
  refuse(StatusCode::invalid_argument, "{} is a JSON {}, expected a number", name, json.type_name());
}

std::uint64_t read_bits(const std::string& list_name, std::size_t position, const Json& json,
                        DType dtype) try {
  return to_element("", read_number("", json), dtype, Overflow::refused).bits;
} catch (const Error& error) {
  refuse(error.status().code(), "{}[{}]{}", list_name, position, error.status().message());
}

std::vector<std::int64_t> read_integers(const std::string& name, const Json& json) {
  std::vector<std::int64_t> integers;
  for (const Json& entry : as_array(name, json)) {
    integers.push_back(static_cast<std::int64_t>(read_bits(name, integers.size(), entry, DType::int64)));
  }
  return integers;
}

Lod read_lod(const std::string& name, const Json& json) {
  std::vector<std::vector<std::int64_t>> levels;
  for (const Json& level : as_array(name + ": lod", json)) {
    levels.push_back(read_integers(format("{}: lod[{}]", name, levels.size()), level));
  }
  return named(name, Lod::from_offsets(levels));
}

Tensor read_tensor(const std::string& name, const Json& json) {
  if (!json.is_object()) {
    refuse(StatusCode::invalid_argument, "{} is a JSON {}, expected a tensor", name, json.type_name());
  }
  const Json& dtype_name = member(name, json, "dtype");
  const DType dtype = registry::checked_dtype(
      name + ": dtype", dtype_name.is_string() ? dtype_name.get<std::string>() : dtype_name.dump());
  const Shape shape =
      checked_shape(name + ": shape", read_integers(name + ": shape", member(name, json, "shape")), dtype);
  const std::string data_name = name + ": data";
  const Json::array_t& data = as_array(data_name, member(name, json, "data"));
  if (std::ssize(data) != shape.elements()) {
    refuse(StatusCode::invalid_shape, "{} has {} value{s}, but shape {} holds {}", data_name, data.size(),
           shape, shape.elements());
  }

  const Tensor tensor = named(name, Tensor::empty(dtype, shape));
  for (std::size_t i = 0; i < data.size(); ++i) {
    write_element(TensorInternals::bytes(tensor) + i * size_of(dtype), dtype,
                  read_bits(data_name, i, data[i], dtype));
  }
  const bool has_lod = json.contains("lod") && !json["lod"].is_null();
  return has_lod ? named(name, tensor.with_lod(read_lod(name, json["lod"]))) : tensor;
}

RankTable read_rank_table(const std::string& name, const Json& json) {
  const Lod lod = read_lod(name, json["rank_table_of"]);
  const Tensor carrier = named(name, Tensor::empty({DType::uint8, Shape({lod.rows(), 0}), lod}));
  const std::string level_name = name + ": level";
  const Scalar level = read_number(level_name, json.value("level", Json(0)));
  const auto whole =
      static_cast<std::int64_t>(to_element(level_name, level, DType::int64, Overflow::refused).bits);
  return named(name, lod_rank_table(carrier, {.level = whole}));
}

}  // namespace

registry::Value read_value(const std::string& name, const Json& json) {
  if (json.contains("rank_table_of")) return read_rank_table(name, json);
  if (!json.is_array()) return read_tensor(name, json);
  TensorList list;
  for (const Json& entry : json) list.push_back(read_tensor(format("{}[{}]", name, list.size()), entry));
  return list;
}

registry::Attribute read_attribute(const registry::Operator& op, const std::string& name, const Json& json) {
  const auto attr = std::ranges::find(op.attrs, name, &registry::Parameter::name);
  const registry::Type type = attr != op.attrs.end() ? attr->type : registry::Type::text;
  if (type == registry::Type::initializer) {
    return init::from_spec(json.is_string() ? json.get<std::string>() : json.dump()).value();
  }
  if (json.is_string() && (type == registry::Type::text || !as_number(json))) return json.get<std::string>();
  if (!json.is_array()) return read_number(name, json);
  std::vector<Scalar> list;
  for (const Json& entry : json) list.push_back(read_number(format("{}[{}]", name, list.size()), entry));
  return list;
}

}  // namespace raglan::tool

#include "tests/fuzz/mutate.h"

#include <raglan/raglan.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "runtime/core/element.h"

namespace raglan::test {
namespace {

using Ints = std::vector<std::int64_t>;
using decl::AttrType;

/// The offsets of random lengths that add up to `total`.
Ints any_offsets(FuzzSource& source, std::int64_t total) {
  Ints offsets(source.below(6) + 1);
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    offsets[i] = std::clamp<std::int64_t>(source.edge_integer(), 0, total);
  }
  if (total > 0 || source.one_in(2)) offsets.push_back(total);
  std::ranges::sort(offsets);
  return offsets;
}

Lod any_lod(FuzzSource& source, std::int64_t rows) {
  std::vector<Ints> levels;
  for (std::int64_t depth = source.below(4); depth > 0; --depth) {
    levels.insert(levels.begin(), any_offsets(source, levels.empty() ? rows : std::ssize(levels[0]) - 1));
  }
  return *Lod::from_offsets(levels);
}

/// A tensor of ones, of any size. A large one is a single element with strides of 0.
Result<Tensor> ones(DType dtype, const Ints& shape) {
  const Tensor one = *fill_constant({}, dtype, 1);
  const auto repeated = Tensor::view(one.mutable_data(), dtype, shape,
                                     {Ints(shape.size()), std::make_shared<Tensor>(one), true});
  return repeated && is_small(repeated->shape()) ? repeated->clone() : repeated;
}

Result<Tensor> reshaped(FuzzSource& source, const Tensor& tensor) {
  Ints shape(tensor.shape().begin(), tensor.shape().end());
  for (std::int64_t edits = source.below(2); edits >= 0; --edits) {
    const auto place = shape.begin() + source.below(std::ssize(shape) + 1);
    if (place == shape.end() || source.one_in(6)) {
      shape.insert(place, source.one_in(2) ? source.edge_integer() : 1);
    } else if (source.one_in(6)) {
      shape.erase(place);
    } else {
      *place = source.one_in(3) ? 0 : source.edge_integer();
    }
  }
  Result<Tensor> made = ones(tensor.dtype(), shape);
  if (!made || shape.empty()) return made;
  const Result<Tensor> under_its_own = made->with_lod(tensor.lod());
  return under_its_own ? under_its_own : made->with_lod(any_lod(source, shape[0]));
}

Result<Tensor> with_edge_element(FuzzSource& source, const Tensor& tensor) {
  if (tensor.elements() == 0 || !is_small(tensor.shape())) return tensor;
  const Tensor copy = *tensor.clone();
  const DType dtype = copy.dtype();
  const std::uint64_t bits = is_float(dtype)
                                 ? to_element("", source.edge_real(), dtype, Overflow::infinite).bits
                                 : source.edge_integer();
  write_element(static_cast<char*>(copy.mutable_data()) + source.below(copy.elements()) * size_of(dtype),
                dtype, dtype == DType::boolean ? bits & 1 : bits);
  return copy;
}

Initializer any_initializer(FuzzSource& source) {
  const std::array<Initializer, 9> all{
      init::One{},
      init::Bilinear{},
      init::LstmBias{source.edge_real()},
      init::Uniform{source.edge_real()},
      init::Constant{source.edge_real()},
      init::TruncatedNormal{.sigma = source.edge_real(), .low = source.edge_real()},
      init::Xavier{},
      init::Orthogonal{},
      init::FusedRnn{.init = init::Normal{},
                     .num_hidden = source.edge_integer(),
                     .num_layers = source.edge_integer(),
                     .mode = RnnMode(source.below(4))}};
  return source.one_of(all);
}

registry::Attribute edge_value(FuzzSource& source, const decl::Attr& attr) {
  switch (attr.type) {
    case AttrType::boolean: return Scalar(source.below(2));
    case AttrType::real: return Scalar(source.edge_real());
    case AttrType::element:
      return source.one_in(2) ? Scalar(source.edge_real()) : Scalar(source.edge_integer());
    case AttrType::text: return std::string(source.one_in(2) ? "a_bias" : "\xff");
    case AttrType::initializer: return any_initializer(source);
    case AttrType::integer_list: {
      std::vector<Scalar> list;
      for (std::int64_t size = source.below(source.one_in(4) ? 12 : 5); size > 0; --size) {
        list.emplace_back(source.edge_integer());
      }
      return list;
    }
    default: return Scalar(source.edge_integer());
  }
}

void mutate(FuzzSource& source, registry::Value& value) {
  if (auto* tensor = std::get_if<Tensor>(&value)) {
    test::mutate(source, *tensor);
  } else if (auto* list = std::get_if<TensorList>(&value)) {
    if (list->empty() || source.one_in(4)) {
      list->resize(source.below(std::ssize(*list) + 3), list->empty() ? Tensor() : (*list)[0]);
    }
    if (!list->empty()) test::mutate(source, source.one_of(*list));
  } else {
    const std::int64_t rows = std::max<std::int64_t>(source.edge_integer(), 0);
    const auto table = lod_rank_table(*Tensor::empty({DType::uint8, Shape({rows, 0}), any_lod(source, rows)}),
                                      {.level = source.below(2)});
    value = table ? *table : RankTable();
  }
}

}  // namespace

Variant any_variant(FuzzSource& source) {
  Variant variant = source.one_of(all_variants());
  for (const decl::Attr& attr : variant.op->attrs) {
    if (attr.type == AttrType::boolean && source.one_in(3)) variant.attrs[attr.name] = source.below(2);
    if (attr.type == AttrType::choice && source.one_in(3)) {
      variant.attrs[attr.name] = source.one_of(attr.choices->values);
    }
  }
  return variant;
}

Sizes any_sizes(FuzzSource& source, const Variant& variant) {
  const decl::DTypes dtypes = variant.dtypes();
  Sizes sizes{.lengths = Ints(source.below(6)),
              .width = source.below(source.one_in(3) ? 70 : 10),
              .height = source.below(source.one_in(6) ? 35 : 6),
              .rank = static_cast<int>(source.one_in(4) ? source.below(10) : 2),
              .dtype = source.one_of(dtypes),
              .id_dtype = source.one_of(decl::id_types),
              .depth = static_cast<int>(1 + source.below(2))};
  for (std::int64_t& length : sizes.lengths) length = source.below(source.one_in(4) ? 20 : 4);
  if (source.one_in(16)) sizes.lengths.push_back(250 + source.below(20));
  return sizes;
}

void mutate(FuzzSource& source, Tensor& tensor) {
  const auto changed = [&]() -> Result<Tensor> {
    switch (source.below(5)) {
      case 0: return with_edge_element(source, tensor);
      case 1: return tensor.rank() > 0 ? tensor.with_lod(any_lod(source, tensor.shape()[0])) : tensor;
      case 2: return is_small(tensor.shape()) ? cast(tensor, source.one_of(all_dtypes)) : tensor;
      default: return reshaped(source, tensor);
    }
  }();
  if (changed) tensor = *changed;
}

void mutate(FuzzSource& source, const Variant& variant, registry::Call& call) {
  if (!variant.op->attrs.empty() && (call.inputs.empty() || source.one_in(2))) {
    const decl::Attr& attr = source.one_of(variant.op->attrs);
    call.attrs.insert_or_assign(attr.name, edge_value(source, attr));
  } else if (!call.inputs.empty()) {
    auto& [name, value] = source.one_of(call.inputs);
    source.one_in(32) ? void(call.inputs.erase(std::string(name))) : mutate(source, value);
  }
}

Tensor with_any_strides(FuzzSource& source, const TensorSpec& spec) {
  const int rank = spec.shape.rank();
  std::vector<int> order(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  const bool is_plain = !source.one_in(2);
  if (!is_plain && rank > 1 && source.one_in(2)) std::swap(order[0], source.one_of(order));
  Ints strides(rank);
  std::int64_t first = 0;
  std::int64_t reach = 1;
  for (const int axis : order) {
    const std::int64_t stride = reach + (is_plain ? 0 : source.below(2));
    const std::int64_t span = stride * std::max<std::int64_t>(spec.shape[axis] - 1, 0);
    strides[axis] = !is_plain && source.one_in(3) ? -stride : stride;
    first += strides[axis] < 0 ? span : 0;
    reach += span;
  }
  const std::size_t bytes = spec.shape.elements() > 0 ? reach * size_of(spec.dtype) : 0;
  const auto memory = std::make_shared<std::vector<char>>(bytes, '\1');
  return *Tensor::view(bytes > 0 ? memory->data() + first * size_of(spec.dtype) : nullptr, spec.dtype,
                       spec.shape, {strides, memory})
              ->with_lod(spec.lod);
}

}  // namespace raglan::test

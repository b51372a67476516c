#include "tests/fuzz/damage.h"

#include <raglan/raglan.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "runtime/core/element.h"

namespace raglan::test {
namespace {

using Ints = std::vector<std::int64_t>;
using decl::AttrType;

/// `total`, in parts that are as even as the dice make them.
Ints any_offsets(Dice& dice, std::int64_t total) {
  Ints offsets(dice.below(6) + 1);
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    offsets[i] = std::clamp<std::int64_t>(dice.odd_integer(), 0, total);
  }
  if (total > 0 || dice.one_in(2)) offsets.push_back(total);
  std::ranges::sort(offsets);
  return offsets;
}

Lod any_lod(Dice& dice, std::int64_t rows) {
  std::vector<Ints> levels;
  for (std::int64_t depth = dice.below(4); depth > 0; --depth) {
    levels.insert(levels.begin(), any_offsets(dice, levels.empty() ? rows : std::ssize(levels[0]) - 1));
  }
  return *Lod::from_offsets(levels);
}

/// Of any size: a large one repeats a single element.
Result<Tensor> ones(DType dtype, const Ints& shape) {
  const Tensor one = *fill_constant({}, dtype, 1);
  const auto repeated = Tensor::view(one.mutable_data(), dtype, shape,
                                     {Ints(shape.size()), std::make_shared<Tensor>(one), true});
  return repeated && is_small(repeated->shape()) ? repeated->clone() : repeated;
}

Result<Tensor> reshaped(Dice& dice, const Tensor& tensor) {
  Ints shape(tensor.shape().begin(), tensor.shape().end());
  for (std::int64_t edits = dice.below(2); edits >= 0; --edits) {
    const auto place = shape.begin() + dice.below(std::ssize(shape) + 1);
    if (place == shape.end() || dice.one_in(6)) {
      shape.insert(place, dice.one_in(2) ? dice.odd_integer() : 1);
    } else if (dice.one_in(6)) {
      shape.erase(place);
    } else {
      *place = dice.one_in(3) ? 0 : dice.odd_integer();
    }
  }
  Result<Tensor> made = ones(tensor.dtype(), shape);
  if (!made || shape.empty()) return made;
  const Result<Tensor> under_its_own = made->with_lod(tensor.lod());
  return under_its_own ? under_its_own : made->with_lod(any_lod(dice, shape[0]));
}

Result<Tensor> with_odd_element(Dice& dice, const Tensor& tensor) {
  if (tensor.elements() == 0 || !is_small(tensor.shape())) return tensor;
  const Tensor copy = *tensor.clone();
  const DType dtype = copy.dtype();
  const std::uint64_t bits =
      is_float(dtype) ? to_element("", dice.odd_real(), dtype, Overflow::infinite).bits : dice.odd_integer();
  write_element(static_cast<char*>(copy.mutable_data()) + dice.below(copy.elements()) * size_of(dtype), dtype,
                dtype == DType::boolean ? bits & 1 : bits);
  return copy;
}

Initializer any_initializer(Dice& dice) {
  const std::array<Initializer, 9> all{
      init::One{},
      init::Bilinear{},
      init::LstmBias{dice.odd_real()},
      init::Uniform{dice.odd_real()},
      init::Constant{dice.odd_real()},
      init::TruncatedNormal{.sigma = dice.odd_real(), .low = dice.odd_real()},
      init::Xavier{},
      init::Orthogonal{},
      init::FusedRnn{.init = init::Normal{},
                     .num_hidden = dice.odd_integer(),
                     .num_layers = dice.odd_integer(),
                     .mode = RnnMode(dice.below(4))}};
  return dice.one_of(all);
}

registry::Attribute odd_value(Dice& dice, const decl::Attr& attr) {
  switch (attr.type) {
    case AttrType::boolean: return Scalar(dice.below(2));
    case AttrType::real: return Scalar(dice.odd_real());
    case AttrType::element: return dice.one_in(2) ? Scalar(dice.odd_real()) : Scalar(dice.odd_integer());
    case AttrType::text: return std::string(dice.one_in(2) ? "a_bias" : "\xff");
    case AttrType::initializer: return any_initializer(dice);
    case AttrType::integer_list: {
      std::vector<Scalar> list;
      for (std::int64_t size = dice.below(dice.one_in(4) ? 12 : 5); size > 0; --size) {
        list.emplace_back(dice.odd_integer());
      }
      return list;
    }
    default: return Scalar(dice.odd_integer());
  }
}

void damage(Dice& dice, registry::Value& value) {
  if (auto* tensor = std::get_if<Tensor>(&value)) {
    test::damage(dice, *tensor);
  } else if (auto* list = std::get_if<TensorList>(&value)) {
    if (list->empty() || dice.one_in(4)) {
      list->resize(dice.below(std::ssize(*list) + 3), list->empty() ? Tensor() : (*list)[0]);
    }
    if (!list->empty()) test::damage(dice, dice.one_of(*list));
  } else {
    const std::int64_t rows = std::max<std::int64_t>(dice.odd_integer(), 0);
    const auto table = lod_rank_table(*Tensor::empty({DType::uint8, Shape({rows, 0}), any_lod(dice, rows)}),
                                      {.level = dice.below(2)});
    value = table ? *table : RankTable();
  }
}

}  // namespace

Variant any_variant(Dice& dice) {
  Variant variant = dice.one_of(all_variants());
  for (const decl::Attr& attr : variant.op->attrs) {
    if (attr.type == AttrType::boolean && dice.one_in(3)) variant.attrs[attr.name] = Scalar(dice.below(2));
    if (attr.type == AttrType::choice && dice.one_in(3)) {
      variant.attrs[attr.name] = dice.one_of(attr.choices->values);
    }
  }
  return variant;
}

Sizes any_sizes(Dice& dice, const Variant& variant) {
  const decl::DTypes dtypes = variant.dtypes();
  Sizes sizes{.lengths = Ints(dice.below(6)),
              .width = dice.below(dice.one_in(3) ? 70 : 10),
              .height = dice.below(dice.one_in(6) ? 35 : 6),
              .rank = static_cast<int>(dice.one_in(4) ? dice.below(10) : 2),
              .dtype = dice.one_of(dtypes),
              .id_dtype = dice.one_of(decl::integers),
              .depth = static_cast<int>(1 + dice.below(2))};
  for (std::int64_t& length : sizes.lengths) length = dice.below(dice.one_in(4) ? 20 : 4);
  if (dice.one_in(16)) sizes.lengths.push_back(250 + dice.below(20));
  return sizes;
}

void damage(Dice& dice, Tensor& tensor) {
  const auto changed = [&]() -> Result<Tensor> {
    switch (dice.below(5)) {
      case 0: return with_odd_element(dice, tensor);
      case 1: return tensor.rank() > 0 ? tensor.with_lod(any_lod(dice, tensor.shape()[0])) : tensor;
      case 2: return is_small(tensor.shape()) ? cast(tensor, dice.one_of(all_dtypes)) : tensor;
      default: return reshaped(dice, tensor);
    }
  }();
  if (changed) tensor = *changed;
}

void damage(Dice& dice, const Variant& variant, registry::Call& call) {
  if (!variant.op->attrs.empty() && (call.inputs.empty() || dice.one_in(2))) {
    const decl::Attr& attr = dice.one_of(variant.op->attrs);
    call.attrs.insert_or_assign(attr.name, odd_value(dice, attr));
  } else if (!call.inputs.empty()) {
    auto& [name, value] = dice.one_of(call.inputs);
    dice.one_in(32) ? void(call.inputs.erase(std::string(name))) : damage(dice, value);
  }
}

Tensor laid_out(Dice& dice, const TensorSpec& spec) {
  const int rank = spec.shape.rank();
  std::vector<int> order(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  const bool is_plain = !dice.one_in(2);
  if (!is_plain && rank > 1 && dice.one_in(2)) std::swap(order[0], dice.one_of(order));
  Ints strides(rank);
  std::int64_t first = 0;
  std::int64_t reach = 1;
  for (const int axis : order) {
    const std::int64_t stride = reach + (is_plain ? 0 : dice.below(2));
    const std::int64_t span = stride * std::max<std::int64_t>(spec.shape[axis] - 1, 0);
    strides[axis] = !is_plain && dice.one_in(3) ? -stride : stride;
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

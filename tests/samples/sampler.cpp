#include "tests/samples/sampler.h"

#include <raglan/raglan.h>
#include <sys/mman.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "runtime/core/element.h"

namespace raglan::test {
namespace {

using decl::AttrType;
using Ints = Sampler::Ints;

Ints up_to(std::int64_t last) {
  Ints all(last + 1);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Lod lod_of(const Variant& variant, const Sizes& sizes) {
  const auto level = variant.attrs.find("level");
  const std::int64_t deepest = level != variant.attrs.end() ? std::get<Scalar>(level->second).integer() : 0;
  std::vector<Ints> levels(std::max<std::int64_t>(sizes.depth - 1, deepest), Ints(sizes.lengths.size(), 1));
  levels.push_back(sizes.lengths);
  return *Lod::from_lengths(levels);
}

/// Pages that are only ever read all share the system's one page of zeros.
Tensor zeros_without_memory(DType dtype, const Ints& shape) {
  const std::size_t bytes = (Shape(shape).elements() + 1) * size_of(dtype);
  void* memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);
  const std::shared_ptr<void> owner(memory, [bytes](void* start) { munmap(start, bytes); });
  return *Tensor::view(memory, dtype, shape, {.owner = owner});
}

Tensor one_zero_repeated(DType dtype, const Ints& shape) {
  static constexpr std::int64_t zero = 0;
  return *Tensor::view(const_cast<std::int64_t*>(&zero), dtype, shape,
                       {.strides = Ints(shape.size()), .read_only = true});
}

std::uint64_t bits_of(DType dtype, double value) {
  switch (dtype) {
    case DType::float32: return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    case DType::float64: return std::bit_cast<std::uint64_t>(value);
    case DType::float16: return Float16(value).bits;
    case DType::bfloat16: return BFloat16(value).bits;
    default: return static_cast<std::uint64_t>(value);
  }
}

}  // namespace

Sampler::Sampler(const Variant& variant, const Sizes& given)
    : variant(variant), sizes(given), lod(lod_of(variant, given)) {}

const decl::Input& Sampler::input(const std::string& name) const {
  return *std::ranges::find(variant.op->inputs, name, &decl::Input::name);
}

DType Sampler::dtype_of(const std::string& name) const {
  const decl::Input& declared = input(name);
  if (!declared.same_dtype_as.empty()) return dtype_of(declared.same_dtype_as);
  for (const DType dtype : {sizes.dtype, DType::float32, sizes.id_dtype}) {
    if (std::ranges::count(declared.dtypes, dtype) != 0) return dtype;
  }
  return declared.dtypes[0];
}

Tensor Sampler::tensor(const std::string& name, DType dtype, const Ints& shape,
                       std::span<const std::int64_t> ends, std::int64_t first_part,
                       std::int64_t below) const {
  if (sizes.elements == Elements::repeated) return one_zero_repeated(dtype, shape);
  const bool last_only = sizes.elements == Elements::last_only;
  const Tensor made = last_only ? zeros_without_memory(dtype, shape) : *Tensor::empty(dtype, shape);
  if (made.elements() == 0) return made;

  const std::int64_t row = made.elements() / ends.back();
  const std::size_t earlier = call.inputs.contains(name) ? tensors_in(call.inputs.at(name)).size() : 0;
  for (std::size_t part = last_only ? ends.size() - 2 : 0; part + 1 < ends.size(); ++part) {
    // A product spreads neighbouring seeds, whose first draws would otherwise be close.
    std::minstd_rand draw(
        (std::hash<std::string>()(name) + earlier * 7919 + first_part + part) * 0x9E3779B97F4A7C15U >> 33U);
    const auto next = [&]() -> double {
      if (dtype == DType::boolean) return static_cast<double>(draw() % 2);
      if (!is_float(dtype)) return static_cast<double>(below > 0 ? draw() % below : 1 + draw() % 9);
      return sizes.elements == Elements::ones ? 1 : static_cast<double>(draw()) * 0x1p-30 - 1;
    };
    for (std::int64_t i = ends[part] * row; i < ends[part + 1] * row; ++i) {
      write_element(static_cast<std::byte*>(made.mutable_data()) + i * size_of(dtype), dtype,
                    bits_of(dtype, next()));
    }
  }
  return made;
}

void Sampler::give(const std::string& name, const Tensor& tensor) {
  if (input(name).optional && !variant.with_optional_inputs) return;
  if (input(name).kind == decl::Kind::tensor) {
    call.inputs[name] = tensor;
  } else {
    std::get<TensorList>(call.inputs.try_emplace(name, TensorList()).first->second).push_back(tensor);
  }
}

Tensor Sampler::batch(DType dtype, const Ints& row_shape, const std::string& name, std::int64_t below) const {
  Ints shape = row_shape;
  shape.insert(shape.begin(), lod.rows());
  return *tensor(name, dtype, shape, lod.offsets(lod.depth() - 1), sizes.first_sequence, below).with_lod(lod);
}

RankTable Sampler::rank_table() const {
  return *lod_rank_table(batch(DType::uint8, {0}), {.level = lod.depth() - 1});
}

void Sampler::rows(const std::string& name, const Ints& row_shape, std::int64_t below) {
  give(name, batch(dtype_of(name), row_shape, name, below));
}

void Sampler::per_sequence(const std::string& name, Ints other_sizes, int axis) {
  other_sizes.insert(other_sizes.begin(), sequences);
  Tensor made = tensor(name, dtype_of(name), other_sizes, up_to(sequences), sizes.first_sequence, 0);
  if (axis != 0) {
    Ints order = up_to(made.rank() - 1);
    std::swap(order[0], order[axis]);
    made = *transpose(made, order);
    if (sizes.elements != Elements::repeated) made = *made.clone();
  }
  give(name, made);
}

void Sampler::fixed(const std::string& name, const Ints& shape, std::int64_t below) {
  give(name, tensor(name, dtype_of(name), shape, Ints{0, 1}, 0, below));
}

void Sampler::column(const std::string& name, const Ints& values) {
  give(name, *cast(*Tensor::from_values(std::span(values), {std::ssize(values)}), sizes.id_dtype));
}

void Sampler::made_by(const std::string& name, const std::string& op, registry::Call call,
                      const std::string& output) {
  const bool repeated = sizes.elements == Elements::repeated;
  registry::invoke(**registry::find(op), call, repeated ? registry::Form::spec : registry::Form::allocate)
      .throw_if_error();
  const auto give_repeated = [&](const TensorSpec& spec) {
    give(name, *one_zero_repeated(spec.dtype, {spec.shape.begin(), spec.shape.end()}).with_lod(spec.lod));
  };
  const registry::Value& made = call.outputs.at(output);
  if (const auto* spec = std::get_if<TensorSpec>(&made)) {
    give_repeated(*spec);
  } else if (const auto* specs = std::get_if<std::vector<TensorSpec>>(&made)) {
    std::ranges::for_each(*specs, give_repeated);
  } else {
    this->call.inputs[name] = made;
  }
}

void Sampler::set_list(const std::string& name, const Ints& values) {
  set(name, std::vector<Scalar>(values.begin(), values.end()));
}

std::int64_t Sampler::number(const std::string& name) const {
  if (call.attrs.contains(name)) return call.attr<std::int64_t>(name);
  const std::string usual = variant.attr(name) != nullptr ? variant.attr(name)->default_value : "0";
  return usual == "true" ? 1 : usual == "false" ? 0 : std::stoll(usual);
}

std::string Sampler::choice(const std::string& name) const {
  return call.attrs.contains(name) ? call.attr<std::string>(name) : variant.attr(name)->default_value;
}

void Sampler::usual(const std::string& name) {
  const decl::Input& declared = input(name);
  if (declared.kind == decl::Kind::rank_table) {
    call.inputs[name] = rank_table();
    return;
  }
  const int rank = std::clamp(sizes.rank, declared.ranks.min, declared.ranks.max);
  Ints row_shape(std::max(rank - 1, 0), 1);
  if (rank > 1 && declared.dtypes != decl::integers) row_shape.back() = width;
  for (int count = declared.kind == decl::Kind::tensor_list ? 2 : 1; count > 0; --count) {
    rank == 0 ? fixed(name, {}) : rows(name, row_shape);
  }
}

Ints Sampler::shape_of(const std::string& name) const {
  const Shape& shape = call.input<Tensor>(name).shape();
  return {shape.begin(), shape.end()};
}

registry::Call Sampler::finish() && {
  for (const decl::Input& declared : variant.op->inputs) {
    if (!declared.optional && !call.inputs.contains(declared.name)) usual(declared.name);
  }
  for (const decl::Attr& attr : variant.op->attrs) {
    if (attr.type == AttrType::dtype) set(attr.name, std::string(name_of(sizes.dtype)));
    if (!attr.required()) continue;
    switch (attr.type) {
      case AttrType::choice: set(attr.name, attr.choices->values[0]); break;
      case AttrType::integer_list: set_list(attr.name, {lod.rows(), width}); break;
      case AttrType::initializer: set(attr.name, Initializer(init::Normal{})); break;
      default: set(attr.name, Scalar(attr.name == "axis" ? -1 : 1));
    }
  }
  return std::move(call);
}

registry::Call sample_of(const Variant& variant, const Sizes& sizes) {
  Sampler sampler(variant, sizes);
  follow_recipe(sampler);
  return std::move(sampler).finish();
}

TensorList tensors_in(const registry::Value& value) {
  if (const auto* tensor = std::get_if<Tensor>(&value)) return {*tensor};
  const auto* list = std::get_if<TensorList>(&value);
  return list != nullptr ? *list : TensorList();
}

}  // namespace raglan::test

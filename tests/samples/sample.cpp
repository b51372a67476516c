#include "tests/samples/sample.h"

#include <raglan/raglan.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "runtime/core/element.h"

namespace raglan::test {
namespace {

using decl::SampleInput;
using Ints = decl::Integers;

Ints up_to(std::int64_t last) {
  Ints all(last + 1);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Lod lod_of(const Variant& variant, const Sizes& sizes) {
  const auto level = variant.attrs.find("level");
  const std::int64_t deepest = level != variant.attrs.end() ? std::get<std::int64_t>(level->second) : 0;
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

registry::Attribute attribute_of(const decl::Attr& attr, const decl::AttrValue& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) return Scalar(*number);
  if (const auto* list = std::get_if<Ints>(&value)) return std::vector<Scalar>(list->begin(), list->end());
  const auto& text = std::get<std::string>(value);
  if (attr.type != decl::AttrType::initializer) return text;
  // Parsing a spec would need Raglan::io.
  static const std::map<std::string, Initializer> initializers{{"constant", init::Constant{}},
                                                               {"normal", init::Normal{}}};
  return initializers.at(text);
}

class CallBuilder {
 public:
  CallBuilder(const Variant& variant, const Sizes& sizes)
      : variant_(variant), sizes_(sizes), lod_(lod_of(variant, sizes)) {}

  registry::Call build() && {
    const decl::Sample sample =
        gen::complete_sample(*variant_.op, {.lengths = sizes_.lengths,
                                            .width = sizes_.width,
                                            .height = sizes_.height,
                                            .vocabulary = sizes_.vocabulary,
                                            .rank = sizes_.rank,
                                            .dtype = sizes_.dtype,
                                            .id_dtype = sizes_.id_dtype,
                                            .attrs = variant_.attrs,
                                            .shapes = sizes_.shapes,
                                            .with_optional_inputs = variant_.with_optional_inputs});
    for (const auto& [name, value] : sample.attrs) {
      const decl::Attr* attr = variant_.attr(name);
      if (attr == nullptr) throw std::invalid_argument(variant_.name() + " has no attribute " + name);
      call_.attrs[name] = attribute_of(*attr, value);
    }
    for (const SampleInput& input : sample.inputs) add(input);
    return std::move(call_);
  }

 private:
  void add(const SampleInput& input) {
    using Kind = SampleInput::Kind;
    switch (input.kind) {
      case Kind::ragged: append(input.name, ragged(input)); break;
      case Kind::per_sequence: append(input.name, per_sequence(input)); break;
      case Kind::fixed: append(input.name, random_tensor(input, input.shape, Ints{0, 1}, 0)); break;
      case Kind::column:
        append(input.name, *cast(*Tensor::from_values(std::span(input.values), {std::ssize(input.values)}),
                                 sizes_.id_dtype));
        break;
      case Kind::output_of: add_output_of(input); break;
      case Kind::rank_table:
        call_.inputs[input.name] = *lod_rank_table(
            *Tensor::empty({DType::uint8, Shape({lod_.rows(), 0}), lod_}), {.level = lod_.depth() - 1});
        break;
    }
  }

  void append(const std::string& name, const Tensor& tensor) {
    if (std::ranges::find(variant_.op->inputs, name, &decl::Input::name)->kind == decl::Kind::tensor) {
      call_.inputs[name] = tensor;
    } else {
      std::get<TensorList>(call_.inputs.try_emplace(name, TensorList()).first->second).push_back(tensor);
    }
  }

  [[nodiscard]] Tensor ragged(const SampleInput& input) const {
    Ints shape = input.shape;
    shape.insert(shape.begin(), lod_.rows());
    return *random_tensor(input, shape, lod_.offsets(lod_.depth() - 1), sizes_.first_sequence).with_lod(lod_);
  }

  [[nodiscard]] Tensor per_sequence(const SampleInput& input) const {
    Ints shape = input.shape;
    shape.insert(shape.begin(), lod_.sequences());
    Tensor made = random_tensor(input, shape, up_to(lod_.sequences()), sizes_.first_sequence);
    if (input.sequence_axis == 0) return made;
    Ints order = up_to(made.rank() - 1);
    std::swap(order[0], order[input.sequence_axis]);
    made = *transpose(made, order);
    return sizes_.elements == Elements::repeated ? made : *made.clone();
  }

  void add_output_of(const SampleInput& input) {
    Variant producer = variant_;
    producer.op = &gen::op_named(input.op);
    registry::Call call = sample_of(producer, sizes_);
    const bool is_repeated = sizes_.elements == Elements::repeated;
    registry::invoke(producer.callable(), call, is_repeated ? registry::Form::spec : registry::Form::allocate)
        .throw_if_error();
    const auto append_repeated = [&](const TensorSpec& spec) {
      append(input.name,
             *one_zero_repeated(spec.dtype, {spec.shape.begin(), spec.shape.end()}).with_lod(spec.lod));
    };
    const registry::Value& made = call.outputs.at(input.output);
    if (const auto* spec = std::get_if<TensorSpec>(&made)) {
      append_repeated(*spec);
    } else if (const auto* specs = std::get_if<std::vector<TensorSpec>>(&made)) {
      std::ranges::for_each(*specs, append_repeated);
    } else {
      call_.inputs[input.name] = made;
    }
  }

  [[nodiscard]] double random_element(const SampleInput& input, std::minstd_rand& draw) const {
    if (input.dtype == DType::boolean) return static_cast<double>(draw() % 2);
    if (!is_float(input.dtype)) {
      return static_cast<double>(input.limit > 0 ? draw() % input.limit : 1 + draw() % 9);
    }
    if (sizes_.elements == Elements::ones) return 1;
    const double value = static_cast<double>(draw()) * 0x1p-30 - 1;
    if (sizes_.elements != Elements::realistic) return value;
    if (input.fan_in > 0) return value / std::sqrt(input.fan_in);
    return variant_.traits().needs_positive_input ? std::abs(value) : value;
  }

  /// `ends` cuts the first axis into parts, each of which has its own seed. They are numbered from
  /// `first_part`.
  [[nodiscard]] Tensor random_tensor(const SampleInput& input, const Ints& shape,
                                     std::span<const std::int64_t> ends, std::int64_t first_part) const {
    const DType dtype = input.dtype;
    if (sizes_.elements == Elements::repeated) return one_zero_repeated(dtype, shape);
    const bool last_only = sizes_.elements == Elements::last_only;
    const Tensor made = last_only ? zeros_without_memory(dtype, shape) : *Tensor::empty(dtype, shape);
    if (made.elements() == 0) return made;

    const std::int64_t row = made.elements() / ends.back();
    const std::size_t earlier =
        call_.inputs.contains(input.name) ? tensors_in(call_.inputs.at(input.name)).size() : 0;
    auto* const bytes = static_cast<std::byte*>(made.mutable_data());
    for (std::size_t part = last_only ? ends.size() - 2 : 0; part + 1 < ends.size(); ++part) {
      // The multiplication spreads neighbouring seeds, whose first draws would otherwise be close.
      std::minstd_rand draw((std::hash<std::string>()(input.name) + earlier * 7919 + first_part + part) *
                                0x9E3779B97F4A7C15U >>
                            33U);
      for (std::int64_t i = ends[part] * row; i < ends[part + 1] * row; ++i) {
        write_element(bytes + i * size_of(dtype), dtype, bits_of(dtype, random_element(input, draw)));
      }
    }
    return made;
  }

  const Variant& variant_;
  const Sizes& sizes_;
  const Lod lod_;
  registry::Call call_;
};

}  // namespace

registry::Call sample_of(const Variant& variant, const Sizes& sizes) {
  return CallBuilder(variant, sizes).build();
}

TensorList tensors_in(const registry::Value& value) {
  if (const auto* tensor = std::get_if<Tensor>(&value)) return {*tensor};
  const auto* list = std::get_if<TensorList>(&value);
  return list != nullptr ? *list : TensorList();
}

}  // namespace raglan::test

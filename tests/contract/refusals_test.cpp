// Tests of indices, aliasing, and refusals: their messages, and that they write nothing.
#include <regex>

#include "tests/contract/every.h"
#include "tests/support/guarded.h"

namespace raglan::test {
namespace {

using registry::Form;

bool takes_outputs(const Variant& variant) { return variant.op->outputs[0].kind != decl::Kind::rank_table; }

/// A sample on the tested device, with an output of guard bytes for each of its results.
class Prepared {
 public:
  explicit Prepared(const Variant& variant, const Sizes& sizes = {}) : variant_(variant) {
    call = sample_of(variant, sizes);
    registry::invoke(variant.callable(), call, Form::spec).throw_if_error();
    for (auto& [name, value] : call.inputs) {
      TensorList tensors = tensors_in(value);
      for (Tensor& tensor : tensors) tensor = *tensor.to_device(context_for(variant.callable().inputs, name));
      if (!tensors.empty()) {
        value = std::holds_alternative<Tensor>(value) ? registry::Value(tensors[0]) : tensors;
      }
    }
    for (auto& [name, value] : call.outputs) {
      const auto* one = std::get_if<TensorSpec>(&value);
      TensorList tensors;
      for (const TensorSpec& spec :
           one != nullptr ? std::vector{*one} : std::get<std::vector<TensorSpec>>(value)) {
        tensors.push_back(guarded(name, spec));
      }
      value = one != nullptr ? registry::Value(tensors[0]) : tensors;
    }
  }

  Tensor guarded(const std::string& output, const TensorSpec& spec) {
    return outputs_.emplace_back(spec, Layout::at_end, context_for(variant_.callable().outputs, output))
        .tensor();
  }
  static Tensor& first_of(registry::Value& value) {
    auto* list = std::get_if<TensorList>(&value);
    return list != nullptr ? list->at(0) : std::get<Tensor>(value);
  }

  Status invoke() {
    const Status status = registry::invoke(variant_.callable(), call, Form::into, tested_context());
    return status ? tested_context().synchronize() : status;
  }
  void expect_refusal(StatusCode code, const std::string& words) {
    const Status status = invoke();
    EXPECT_TRUE(refused(status, code, words));
    EXPECT_TRUE(status.message().starts_with(variant_.name() + ": ")) << status;
    EXPECT_TRUE(std::ranges::all_of(outputs_, &Guarded::untouched));
  }

  registry::Call call;

 private:
  const Variant& variant_;
  std::vector<Guarded> outputs_;
};

/// A tensor like `model`, which starts `offset` bytes into `memory`.
Tensor placed(const Tensor& model, const Tensor& memory, std::int64_t offset, Ints strides = {}) {
  return *Tensor::view(static_cast<char*>(memory.mutable_data()) + offset, model.dtype(), model.shape(),
                       {std::move(strides), std::make_shared<Tensor>(memory), false, memory.device()})
              ->with_lod(model.lod());
}

void for_each_pair(const Variant& variant, const auto& check) {
  for (const decl::Output& output : variant.op->outputs) {
    for (const decl::Input& input : variant.op->inputs) {
      Prepared prepared(variant);
      if (input.kind == decl::Kind::rank_table || !prepared.call.outputs.contains(output.name)) continue;
      SCOPED_TRACE(output.name + " and " + input.name);
      Tensor& out = Prepared::first_of(prepared.call.outputs.at(output.name));
      Tensor& in = Prepared::first_of(prepared.call.inputs.at(input.name));
      if (in.elements() > 0 && out.elements() > 0 && in.device() == out.device()) {
        check(prepared, out, in, std::ranges::count(output.in_place_of, input.name) != 0);
      }
    }
  }
}

Tensor buffer_beside(const Tensor& tensor) {
  return *Tensor::empty(DType::int64, {4096},
                        tensor.device() == Device() ? Context::shared() : tested_context());
}

void move_to(Tensor& input, const Tensor& place) {
  place.copy_from(input, input.device() == Device() ? Context::shared() : tested_context()).throw_if_error();
  input = place;
}

TEST(Aliasing, IsAllowedOnlyExactlyAndWhereItIsDeclared) {
  for_every_operator(takes_outputs, [](const Variant& variant) {
    for_each_pair(variant, [&](Prepared& prepared, Tensor& out, Tensor& in, bool allows_in_place) {
      ASSERT_EQ(prepared.invoke().message(), "ok");
      const Array expected = read(out);
      const Tensor memory = buffer_beside(in);
      move_to(in, placed(in, memory, 0));
      const Array before = read(in);
      for (const std::int64_t offset : {8, 0}) {
        if (offset >= in.elements() * size_of(in.dtype())) continue;
        out = placed(out, memory, offset);
        if (allows_in_place && offset == 0) {
          EXPECT_EQ(prepared.invoke().message(), "ok");
          EXPECT_TRUE(matches(read(out), expected));
        } else {
          EXPECT_TRUE(refused(prepared.invoke(), StatusCode::overlap, "overlaps"));
          EXPECT_TRUE(matches(read(in), before));
        }
      }
    });
  });
}

TEST(Aliasing, ColumnsOfOneBufferAreApart) {
  for_every_operator(takes_outputs, [](const Variant& variant) {
    for_each_pair(variant, [&](Prepared& prepared, Tensor& out, Tensor& in, bool /*allows_in_place*/) {
      ASSERT_EQ(prepared.invoke().message(), "ok");
      const Array expected = read(out);
      const Tensor memory = buffer_beside(in);
      // Each element has 16 bytes, of which the input takes the first half and the output the second.
      const auto column = [&](const Tensor& model, std::int64_t offset) {
        Ints strides(model.strides().begin(), model.strides().end());
        for (std::int64_t& stride : strides) stride *= 16 / size_of(model.dtype());
        return placed(model, memory, offset, strides);
      };
      move_to(in, column(in, 0));
      out = column(out, 8);
      EXPECT_EQ(prepared.invoke().message(), "ok");
      EXPECT_TRUE(matches(read(out), expected));
    });
  });
}

TEST(Aliasing, OutputsMayNotOverlapOneAnother) {
  for_every_variant(takes_outputs, [](const Variant& variant) {
    Prepared prepared(variant);
    std::vector<Tensor*> outputs;
    for (auto& [name, value] : prepared.call.outputs) {
      if (auto* list = std::get_if<TensorList>(&value)) {
        for (Tensor& tensor : *list) outputs.push_back(&tensor);
      } else if (!registry::is_on_host(variant.callable().outputs, name) || !tests_gpu()) {
        outputs.push_back(&std::get<Tensor>(value));
      }
    }
    std::erase_if(outputs, [](const Tensor* tensor) { return tensor->elements() == 0; });
    if (outputs.size() < 2) return;
    const Tensor memory = buffer_beside(*outputs[0]);
    for (Tensor* tensor : {outputs.front(), outputs.back()}) *tensor = placed(*tensor, memory, 0);
    prepared.expect_refusal(StatusCode::overlap, "overlaps");
  });
}

TEST(Indices, OutsideTheirTensorAreRefusedWithTheirPosition) {
  const auto takes_indices = [](const Variant& variant) {
    return std::ranges::count(variant.op->inputs, decl::id_types, &decl::Input::dtypes) != 0 &&
           !variant.traits().integers_are_values;
  };
  for_every_variant(takes_indices, [](const Variant& variant) {
    for_each_input(variant, case_of(variant), [&](const decl::Input& input, Case call) {
      if (input.dtypes != decl::id_types) return;
      for (const Number stray : {variant.traits().indexes_from_end ? -4.0L : -2.0L, 100.0L, 0x1p32L,
                                 highest(DType::int64), lowest(DType::int64)}) {
        arrays_of(call, input.name)[0].values[1] = stray;
        const Status status = results_of(call).status();
        EXPECT_TRUE(std::regex_search(std::string(status.message()),
                                      std::regex("(position|sequence) [12]|\\[1\\]|end at")))
            << stray << ": " << status;
        if (!status.ok()) expect_refusal(call, status.code(), "");
      }
    });
  });
}

TEST(Errors, NameTheOutputThatDoesNotFit) {
  for_every_operator(takes_outputs, [](const Variant& variant) {
    for (const auto& [name, unused] : Prepared(variant).call.outputs) {
      Prepared prepared(variant);
      Tensor& out = Prepared::first_of(prepared.call.outputs.at(name));
      const Tensor right = out;
      const std::string argument = std::holds_alternative<Tensor>(unused) ? name : name + "[0]";

      out = prepared.guarded(name, {DType::int8, right.shape()});
      prepared.expect_refusal(StatusCode::invalid_dtype,
                              argument + " has dtype int8, expected " + test::name(right.dtype()));
      out = prepared.guarded(name, {right.dtype(), Shape({7, 7, 7})});
      prepared.expect_refusal(StatusCode::invalid_shape, argument + " has shape [7, 7, 7], expected [");
      out = *Tensor::view(right.mutable_data(), right.dtype(), right.shape(),
                          {.read_only = true, .device = right.device()});
      prepared.expect_refusal(StatusCode::invalid_argument, argument + " is read-only");
    }
  });
}

// Each operator decides whether an extreme value is valid. If it refuses one, it must name the attribute and
// write nothing.
TEST(Errors, NameTheAttributeAndWriteNothing) {
  for_every_operator(takes_outputs, [](const Variant& variant) {
    for (const decl::Attr& attr : variant.op->attrs) {
      if (attr.type != decl::AttrType::integer) continue;
      for (const std::int64_t extreme : {std::int64_t{-100}, std::numeric_limits<std::int64_t>::min(),
                                         std::int64_t{1} << 40, std::numeric_limits<std::int64_t>::max()}) {
        SCOPED_TRACE(attr.name + "=" + std::to_string(extreme));
        registry::Call planned = sample_of(variant);
        planned.attrs[attr.name] = Scalar(extreme);
        const Status status = registry::invoke(variant.callable(), planned, Form::spec);
        EXPECT_TRUE(!status.ok() || extreme >= attr.minimum.value_or(extreme));
        if (status.ok()) continue;
        Prepared prepared(variant);
        prepared.call.attrs[attr.name] = Scalar(extreme);
        prepared.expect_refusal(status.code(), status.code() == StatusCode::too_large ? "" : attr.name);
      }
    }
  });
}

}  // namespace
}  // namespace raglan::test

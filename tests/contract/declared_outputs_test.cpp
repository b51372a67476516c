// An operator's page says what dtype, shape and LoD each output has. This test checks that the host code's
// plan agrees.
#include "runtime/core/lod_levels.h"
#include "tests/contract/every.h"

namespace raglan::test {
namespace {

class Declared {
 public:
  Declared(const Variant& variant, const registry::Call& call) : variant_(variant), call_(call) {}

  void expect(const decl::Output& output, const TensorSpec& spec) const {
    SCOPED_TRACE(output.name);
    EXPECT_EQ(spec.dtype, output.dtype ? *output.dtype : dtype_of(output.dtype_of));
    if (!output.shape_of.empty()) {
      EXPECT_EQ(spec.shape, shape_of(output.shape_of));
    } else if (!output.rank_of.empty()) {
      EXPECT_EQ(spec.shape.rank(), input(output.rank_of).rank());
    }
    EXPECT_GE(spec.shape.rank(), output.ranks.min);
    EXPECT_LE(spec.shape.rank(), output.ranks.max);
    EXPECT_TRUE(follows(output.lod, spec.lod));
  }

 private:
  [[nodiscard]] Tensor input(const std::string& name) const {
    const TensorList tensors = tensors_in(call_.inputs.at(name));
    return tensors.empty() ? Tensor() : tensors[0];
  }

  [[nodiscard]] DType dtype_of(const std::string& name) const {
    if (call_.inputs.contains(name)) return input(name).dtype();
    return call_.attrs.contains(name) ? call_.attr<DType>(name)
                                      : registry::checked_dtype(name, variant_.attr(name)->default_value);
  }

  [[nodiscard]] Shape shape_of(const std::string& name) const {
    return call_.inputs.contains(name) ? input(name).shape() : Shape(call_.attr<Ints>(name));
  }

  [[nodiscard]] bool follows(const decl::OutputLod& declared, const Lod& lod) const {
    using decl::LodRule;
    if (declared.rule == LodRule::other) {
      return true;
    }  // The rule is prose, which the operator's own tests cover.
    if (declared.rule == LodRule::none || (declared.rule == LodRule::kept_if && lod.empty())) {
      return lod.empty();
    }
    return std::ranges::any_of(declared.of, [&](const std::string& name) {
      const Lod source = input(name).lod();
      if (declared.rule == LodRule::rebuilt) return lod.depth() == source.depth();
      return lod ==
             (declared.rule == LodRule::outer_levels ? outer_levels(source, source.depth() - 1) : source);
    });
  }

  const Variant& variant_;
  const registry::Call& call_;
};

TEST(Outputs, AreAsTheirPagesSay) {
  const std::vector<Sizes> all_sizes{{},
                                     {.rank = 1},
                                     {.rank = 4, .dtype = DType::float16},
                                     {.dtype = DType::int32, .id_dtype = DType::int32},
                                     {.depth = 2},
                                     {.lengths = {}},
                                     {.lengths = {0, 0}}};
  for_every_variant([&](const Variant& variant) {
    int checked = 0;
    for (const Sizes& sizes : all_sizes) {
      registry::Call call = sample_of(variant, sizes);
      if (!registry::invoke(variant.callable(), call, registry::Form::allocate)) continue;
      ++checked;
      for (const decl::Output& output : variant.op->outputs) {
        if (output.optional && !call.outputs.contains(output.name)) continue;
        for (const Tensor& tensor : tensors_in(call.outputs.at(output.name))) {
          Declared(variant, call).expect(output, tensor.spec());
        }
      }
    }
    EXPECT_GT(checked, 3);
  });
}

}  // namespace
}  // namespace raglan::test

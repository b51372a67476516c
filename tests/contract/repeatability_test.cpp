// A result must have the same bits on any number of threads, and in any batch.
#include <cstring>

#include "tests/contract/every.h"
#include "tests/support/pools.h"

namespace raglan::test {
namespace {

registry::Call completed_call(const Variant& variant, const Sizes& sizes) {
  registry::Call call = sample_of(variant, sizes);
  registry::invoke_from_host(variant.callable(), call, tested_context()).throw_if_error();
  return call;
}

TEST(Repeatability, ThreadsChangeNoBit) {
  const Sizes sizes = large_sizes();
  for_every_variant([&](const Variant& variant) {
    registry::Call call = sample_of(variant, sizes);
    const auto outputs_on = [&](const Context& context) {
      registry::invoke(variant.callable(), call, registry::Form::allocate, context).throw_if_error();
      return outputs_in(call);
    };
    const TensorList alone = outputs_on(with_threads(1));
    for (const Context& context : {with_threads(1), with_threads(2), with_threads(5), with_backward_pool()}) {
      EXPECT_TRUE(std::ranges::equal(outputs_on(context), alone, same_bits)) << context.threads();
    }
  });
}

TEST(Repeatability, StridesAndGivenOutputsChangeNoValue) {
  const auto gives_tensors = [](const Variant& variant) {
    return variant.op->outputs[0].kind != decl::Kind::rank_table;
  };
  for_every_variant(gives_tensors, [](const Variant& variant) {
    expect_outputs(case_of(variant), arguments_in(completed_call(variant, {})));
  });
}

// This covers the recurrent layers too, in each direction.
TEST(Repeatability, ASequenceGivesWhatItWouldAlone) {
  for_every_variant(keeps_sequences_apart, [&](const Variant& variant) {
    for (const std::int64_t width : {1, 4, 37}) {
      Sizes sizes{.lengths = variant.traits().pads_to_longest ? Ints{9, 9, 9} : Ints{3, 300, 0, 1, 17, 8},
                  .width = width};
      const registry::Call together = completed_call(variant, sizes);
      std::map<std::string, TensorList> one_by_one;
      for (const std::int64_t length : Ints(sizes.lengths)) {
        sizes.lengths = {length};
        for (const auto& [name, value] : completed_call(variant, sizes).outputs) {
          one_by_one[name].push_back(in_batch_order(variant.output(name), std::get<Tensor>(value)));
        }
        ++sizes.first_sequence;
      }
      for (const auto& [name, value] : together.outputs) {
        if (variant.output(name).holds == decl::Holds::row_positions) continue;
        EXPECT_TRUE(matches(read(*concat(one_by_one[name])),
                            read(in_batch_order(variant.output(name), std::get<Tensor>(value)))))
            << " of " << name << " at width " << width;
      }
    }
  });
}

TEST(RecurrentLayers, AnEmptySequenceKeepsItsState) {
  const auto has_state = [](const Variant& variant) {
    return std::ranges::count(variant.op->outputs, decl::Holds::final_states, &decl::Output::holds) != 0;
  };
  for_every_variant(has_state, [](const Variant& variant) {
    const registry::Call call = completed_call(variant, {.lengths = {2, 0, 3}});
    const auto of_the_empty_one = [](const registry::Value& state) {
      return read(*slice(*std::get<Tensor>(state).to_host(tested_context()), 1, {.start = 1, .end = 2}));
    };
    for (const decl::Output& output : variant.op->outputs) {
      if (output.holds != decl::Holds::final_states) continue;
      const Array last = of_the_empty_one(call.outputs.at(output.name));
      EXPECT_TRUE(matches(last, variant.with_optional_inputs
                                    ? of_the_empty_one(call.inputs.at(output.in_place_of[0]))
                                    : mapped(last, last.dtype, [](Number) { return 0; })));
    }
  });
}

TEST(RandomValues, DependOnTheSeedAndTheIndexAlone) {
  const auto is_seeded = [](const Variant& variant) {
    return variant.attr("seed") != nullptr && !variant.with_optional_inputs;
  };
  for_every_variant(is_seeded, [](const Variant& variant) {
    for (const Initializer& initializer :
         std::vector<Initializer>{init::Uniform{}, init::Normal{}, init::TruncatedNormal{}}) {
      const auto drawn = [&](std::int64_t rows, int seed) {
        Case call = case_of(variant, {.lengths = {rows}});
        call.attrs["initializer"] = initializer;
        call.attrs["seed"] = Scalar(seed);
        std::vector<Number> values = output_of(call).values;
        values.resize(60);
        return values;
      };
      EXPECT_EQ(drawn(10, 1), drawn(3000, 1));
      EXPECT_NE(drawn(10, 1), drawn(10, 2));
    }
  });
}

TEST(RandomValues, AUniformDrawStaysUnderItsBound) {
  for (const DType dtype : float_dtypes) {
    const Array drawn =
        read(*initialize(init::Uniform{.scale = 1}, {20'000}, {.dtype = dtype}, tested_context()));
    EXPECT_LT(std::ranges::max(drawn.values), 1);
  }
}

TEST(Bilinear, IsSymmetricAtEverySize) {
  for (std::int64_t size = 1; size < 20; ++size) {
    const std::vector<Number> kernel =
        read(*initialize(init::Bilinear{}, {1, 1, size, size}, {}, tested_context())).values;
    EXPECT_TRUE(std::equal(kernel.begin(), kernel.end(), kernel.rbegin())) << size;
  }
}

}  // namespace
}  // namespace raglan::test

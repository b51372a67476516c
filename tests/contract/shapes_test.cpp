// Tests of ranks, empty inputs and LoDs.
#include <cmath>
#include <numeric>

#include "tests/contract/every.h"
#include "tests/support/entries.h"

namespace raglan::test {
namespace {

void expect_same_values(const Arrays& actual, const Arrays& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const auto flat = [](const Array& array) {
      return Array{array.dtype, {product(array.shape)}, array.values};
    };
    EXPECT_TRUE(matches(flat(actual[i]), flat(expected[i])));
  }
}

TEST(Samples, CoverTheRegistryAndEveryInput) {
  EXPECT_TRUE(std::ranges::equal(all_operators(), registry::operators(), {}, &Variant::name,
                                 &registry::Operator::name));
  for_every_operator([](const Variant& variant) {
    EXPECT_EQ(sample_of(variant).inputs.size(), variant.op->inputs.size())
        << "its declaration needs a `sample` that gives every optional input";
  });
  for_every_variant([](const Variant& variant) {
    EXPECT_TRUE(accepted(case_of(variant))) << "\nits declaration may need a `sample`";
  });
}

TEST(Rank, DimensionsOfOneChangeNoValue) {
  for_every_operator([](const Variant& variant) {
    const Arrays flat = *results_of(case_of(variant));
    for (int rank = 3; rank <= max_rank; ++rank) {
      SCOPED_TRACE(rank);
      expect_same_values(*results_of(case_of(variant, {.rank = rank})), flat);
    }
    for (const int rank : {0, 1}) {
      // An operator may refuse to work along the only dimension, because the LoD divides it into sequences.
      const Status status = results_of(case_of(variant, {.rank = rank})).status();
      EXPECT_TRUE(status.ok() || refused(status, StatusCode::invalid_lod, "across all the sequences"))
          << status;
    }
  });
}

TEST(Rank, OneThatIsNotDeclaredIsRefused) {
  for_every_operator([](const Variant& variant) {
    for_each_input(variant, case_of(variant), [](const decl::Input& input, Case call) {
      for (const int rank : {input.ranks.min - 1, input.ranks.max + 1}) {
        if (rank < (input.needs_lod ? 1 : 0) || rank > max_rank) continue;
        Array& array = arrays_of(call, input.name)[0];
        array = {array.dtype, Ints(rank, 1), {1}, input.needs_lod ? Levels{{0, 1}} : Levels{}};
        expect_refusal(call, StatusCode::invalid_shape, input.name + " has rank " + std::to_string(rank));
      }
    });
  });
}

TEST(Rank, TenIsRefused) {
  const Ints ten(10, 1);
  EXPECT_TRUE(refused(Tensor::empty(DType::float32, ten).status(), StatusCode::invalid_shape, "rank 10"));
  for_every_operator([](const Variant& variant) { return variant.attr("shape") != nullptr; },
                     [&](const Variant& variant) {
                       Case call = case_of(variant, {.lengths = {1}, .width = 1});
                       call.attrs["shape"] = list_of(ten);
                       expect_refusal(call, StatusCode::invalid_shape, "rank 10");
                     });
}

TEST(EmptyInput, IsValid) {
  for_every_variant([](const Variant& variant) {
    EXPECT_TRUE(accepted(case_of(variant, {.lengths = {}}))) << " for no sequences";
    EXPECT_TRUE(accepted(case_of(variant, {.lengths = {0, 0}}))) << " for empty sequences";
    EXPECT_TRUE(accepted(case_of(variant, {.width = 0}))) << " for a width of 0";
    EXPECT_TRUE(accepted(case_of(variant, {.height = 0}))) << " for a height of 0";
  });
}

TEST(EmptyInput, SlowAMillionSequencesOfIt) {
  const Sizes sizes{.lengths = Ints(1'000'000), .width = 2, .height = 2};
  for_every_operator([&](const Variant& variant) {
    registry::Call call = sample_of(variant, sizes);
    EXPECT_EQ(registry::invoke_from_host(variant.callable(), call, tested_context()).message(), "ok");
  });
}

TEST(Lod, OuterLevelsChangeNoValue) {
  for_every_operator(std::not_fn(with_trait(&decl::Traits::reads_outer_levels)), [](const Variant& variant) {
    const Case deep = case_of(variant, {.depth = 5});
    ASSERT_TRUE(accepted(deep));
    expect_same_values(*results_of(deep), *results_of(case_of(variant)));
  });
}

TEST(Lod, OffsetsThatAreGivenAreCheckedWithTheirLevelAndPosition) {
  for_every_operator(with_trait(&decl::Traits::takes_offsets), [](const Variant& variant) {
    for (const auto& [offsets, words] :
         std::map<Ints, std::string>{{{1, 9}, "position 0"},
                                     {{0, 5, 4, 9}, "position 2"},
                                     {{0, 1, 2, 3, 4, 5, 6, 7, 8, 8}, "end at 8"}}) {
      Case call = case_of(variant);
      call.inputs["y"] = column_of(offsets);
      expect_refusal(call, StatusCode::invalid_lod, words);
      expect_refusal(call, StatusCode::invalid_lod, "level ");
    }
  });
}

TEST(NoLod, IsRefusedWhereSequencesAreNeeded) {
  for_every_operator([](const Variant& variant) {
    for_each_input(variant, case_of(variant), [](const decl::Input& input, Case call) {
      if (!input.needs_lod) return;
      arrays_of(call, input.name)[0].lod.clear();
      expect_refusal(call, StatusCode::invalid_lod, input.name + " has no LoD");
    });
  });
}

TEST(NoLod, MakesEachRowASequenceElsewhere) {
  const auto needs_none = [](const Variant& variant) {
    return std::ranges::none_of(variant.op->inputs, &decl::Input::needs_lod) &&
           variant.op->outputs[0].lod.rule != decl::LodRule::other;
  };
  for_every_operator(needs_none, [](const Variant& variant) {
    Case call = case_of(variant, {.lengths = {1, 1, 1, 1}});
    const Arrays with_lods = *results_of(call);
    for (const decl::Input& input : variant.op->inputs) {
      for (Array& array : arrays_of(call, input.name)) array.lod.clear();
    }
    const Arrays without = *results_of(call);
    expect_same_values(without, with_lods);
    for (const Array& result : without) EXPECT_TRUE(result.lod.empty());
  });
}

bool pools(const Variant& variant) {
  const decl::Output& out = variant.op->outputs[0];
  return out.lod.rule == decl::LodRule::outer_levels && !out.dtype;
}

TEST(Pooling, AnEmptySequenceGivesThePadValue) {
  for_every_variant(pools, [](const Variant& variant) {
    Case call = case_of(variant, {.lengths = {2, 0, 1}});
    for (const int pad : {0, -7}) {
      if (pad != 0 && variant.attr("pad_value") == nullptr) break;
      if (pad != 0) call.attrs["pad_value"] = Scalar(pad);
      for (const Array& result : *results_of(call)) {
        for (std::int64_t column = 0; column < result.width(); ++column) {
          EXPECT_EQ(result.at(1, column), is_float(result.dtype) ? pad : -1);
        }
      }
    }
  });
}

TEST(Broadcasting, IsTheOperatorOnStretchedOperands) {
  struct Pair {
    Ints x, y;
    int axis;
    Ints y_aligned, out;
  };
  const std::vector<Pair> pairs{{{2, 3, 4}, {4}, -1, {1, 1, 4}, {2, 3, 4}},
                                {{2, 1, 4}, {3, 1}, -1, {1, 3, 1}, {2, 3, 4}},
                                {{2, 3, 4}, {3}, 1, {1, 3, 1}, {2, 3, 4}},
                                {{2, 1, 3}, {3, 1}, 2, {1, 1, 3}, {2, 1, 3}},
                                {{2, 3}, {}, -1, {1, 1}, {2, 3}}};
  const auto counted = [](const Ints& shape) {
    Array array{DType::float32, shape, std::vector<Number>(product(shape))};
    std::iota(array.values.begin(), array.values.end(), 1);
    return array;
  };
  const auto stretched = [&](const Ints& shape, const Ints& to) {
    Ints strides(shape.size());
    for (std::int64_t axis = std::ssize(shape) - 1, stride = 1; axis >= 0; stride *= shape[axis--]) {
      strides[axis] = shape[axis] == 1 ? 0 : stride;
    }
    Array array{DType::float32, to};
    for (const std::int64_t place : places(to, strides)) array.values.push_back(place + 1);
    return array;
  };
  for_every_operator(with_trait(&decl::Traits::broadcasts), [&](const Variant& variant) {
    const auto operand = [&](const Array& array) {
      return taking(DType::float32)(variant)
                 ? array
                 : mapped(array, DType::boolean, [](Number value) { return std::fmod(value, 3); });
    };
    const auto call_with = [&](const Array& x, const Array& y, int axis = -1) {
      return Case{variant.name(), {{"x", operand(x)}, {"y", operand(y)}}, {{"axis", Scalar(axis)}}};
    };
    for (const auto& [x, y, axis, y_aligned, out] : pairs) {
      expect_output(call_with(counted(x), counted(y), axis),
                    output_of(call_with(stretched(x, out), stretched(y_aligned, out))), {.ulps = 1});
    }
    const auto lod_of = [&](const Levels& of_x, const Levels& of_y, std::int64_t rows_of_y) {
      Array x = counted({1, 2});
      Array y = counted({rows_of_y, 2});
      x.lod = of_x;
      y.lod = of_y;
      return output_of(call_with(x, y)).lod;
    };
    EXPECT_EQ(lod_of({{0, 1}}, {{0, 0, 1}, {0, 1}}, 1), (Levels{{0, 1}}));
    EXPECT_EQ(lod_of({}, {{0, 0, 1}}, 1), (Levels{{0, 0, 1}}));
    EXPECT_EQ(lod_of({{0, 1}}, {}, 3), Levels{});
  });
}

}  // namespace
}  // namespace raglan::test

// Tests of dtypes, special values, and integer arithmetic.
#include <cmath>

#include "tests/contract/every.h"
#include "tests/support/entries.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

using decl::Math;

bool has(const decl::DTypes& dtypes, DType dtype) { return std::ranges::count(dtypes, dtype) != 0; }

/// The call with its arrays of the dtype `from`, and any dtype attribute, changed to `to`.
Case converted(Case call, const Variant& variant, DType from, DType to) {
  for (const decl::Input& input : variant.op->inputs) {
    for (Array& array : arrays_of(call, input.name)) {
      if (array.dtype == from) array.dtype = to;
    }
  }
  if (call.attrs.contains("dtype")) call.attrs["dtype"] = name(to);
  return call;
}

std::vector<Number> binary(const Variant& variant, DType dtype, const std::vector<Number>& x,
                           const std::vector<Number>& y) {
  const Ints shape{std::ssize(x)};
  return output_of({variant.name(), {{"x", Array{dtype, shape, x}}, {"y", Array{dtype, shape, y}}}}).values;
}

TEST(Types, EachThatIsDeclaredWorks) {
  for_every_variant([](const Variant& variant) {
    for (const DType dtype : variant.dtypes()) {
      EXPECT_TRUE(accepted(case_of(variant, {.dtype = dtype, .id_dtype = DType::int32})));
    }
  });
}

TEST(Types, EachDtypeOfIdsGivesTheSameValues) {
  const auto takes_ids = [](const Variant& variant) {
    return std::ranges::count(variant.op->inputs, decl::id_types, &decl::Input::dtypes) != 0;
  };
  for_every_variant(takes_ids, [](const Variant& variant) {
    const Case call = case_of(variant);
    const Arrays expected = *results_of(call);
    for (const DType dtype : decl::id_types) {
      const Arrays actual = *results_of(converted(call, variant, DType::int64, dtype));
      for (std::size_t i = 0; i < expected.size(); ++i) {
        EXPECT_EQ(actual[i].values, expected[i].values) << name(dtype);
      }
    }
  });
}

TEST(Types, NothingIsPromoted) {
  for_every_operator([](const Variant& variant) {
    for_each_input(variant, case_of(variant), [&](const decl::Input& input, Case call) {
      Array& array = arrays_of(call, input.name).back();
      const bool is_tied = !input.same_dtype_as.empty() || input.kind == decl::Kind::tensor_list;
      for (const DType original = array.dtype; const DType dtype : all_dtypes) {
        if (is_tied ? dtype == original : has(gen::dtypes_of(*variant.op, input, variant.attrs), dtype)) {
          continue;
        }
        array = mapped(array, dtype, [](Number) { return 1; });
        expect_refusal(call, StatusCode::invalid_dtype, "has dtype " + name(dtype));
      }
    });
  });
}

TEST(Types, HalvesAreComputedInFloat32) {
  for (const DType half : {DType::float16, DType::bfloat16}) {
    for_every_variant(taking(half), [&](const Variant& variant) {
      const Case call = case_of(variant, {.lengths = {40, 0, 3}, .width = 33, .dtype = half});
      const Arrays actual = *results_of(call);
      const Arrays wide = *results_of(converted(call, variant, half, DType::float32));
      for (std::size_t i = 0; i < actual.size(); ++i) {
        EXPECT_TRUE(matches(actual[i], mapped(wide.at(i), actual[i].dtype, std::identity()),
                            {.ulps = 1, .absolute = 1e-6}));
      }
    });
  }
}

TEST(Types, AValueThatTheDtypeCannotHoldIsRefused) {
  const auto stored = [](const decl::Attr& attr) {
    return attr.type == decl::AttrType::element && attr.conversion == decl::Conversion::stored;
  };
  const auto takes_one = [&](const Variant& variant) {
    return std::ranges::any_of(variant.op->attrs, stored);
  };
  constexpr std::int64_t past_double = (std::int64_t{1} << 62) + 1;
  for_every_operator(takes_one, [&](const Variant& variant) {
    const std::string& attr = std::ranges::find_if(variant.op->attrs, stored)->name;
    const auto with = [&](DType dtype, Scalar value) {
      Case call = case_of(variant, {.dtype = dtype});
      call.attrs[attr] = value;
      return call;
    };
    for (const auto& [dtype, value] : std::multimap<DType, Scalar>{{DType::float16, 70000},
                                                                   {DType::float32, 1e39},
                                                                   {DType::uint8, -1},
                                                                   {DType::int32, 0.5},
                                                                   {DType::int32, past_double},
                                                                   {DType::int64, nan}}) {
      if (has(variant.dtypes(), dtype)) {
        expect_refusal(with(dtype, value), StatusCode::invalid_argument, attr);
      }
    }
    if (has(variant.dtypes(), DType::int64)) {
      EXPECT_GT(std::ranges::count(output_of(with(DType::int64, past_double)).values, past_double), 0);
    }
  });
}

// If changing an input's element changes an output's element, a NaN in that input element must reach it.
TEST(Nan, Propagates) {
  for_every_variant(taking(DType::float32), [](const Variant& variant) {
    if (variant.traits().sorts) return;
    const Case sample = case_of(variant, {.lengths = {3, 0, 18}, .width = 19, .height = 2});
    for_each_input(variant, sample, [&](const decl::Input& input, Case call) {
      Array& array = arrays_of(call, input.name)[0];
      const std::int64_t count = is_float(array.dtype) ? std::ssize(array.values) : 0;
      for (std::int64_t place = count - 1; place >= 0; place -= 1 + count / 4) {
        const Number before = array.values[place];
        const auto results_with = [&](Number value) {
          array.values[place] = value;
          return *results_of(call);
        };
        const Arrays low = results_with(-3);
        const Arrays high = results_with(3);
        const Arrays poisoned = results_with(nan);
        array.values[place] = before;
        for (std::size_t i = 0; i < low.size(); ++i) {
          for (std::size_t j = 0; is_float(low[i].dtype) && j < low[i].values.size(); ++j) {
            const bool matters = std::islessgreater(low[i].values[j], high[i].values[j]);
            ASSERT_TRUE(!matters || std::isnan(poisoned[i].values[j])) << "from " << place << " to " << j;
          }
        }
      }
    });
  });
}

TEST(Ties, GoToTheFirst) {
  const auto gives_positions = [](const Variant& variant) {
    return std::ranges::any_of(variant.op->outputs, [](const decl::Output& output) {
      return output.holds == decl::Holds::axis_positions || output.holds == decl::Holds::row_positions;
    });
  };
  for_every_variant(gives_positions, [](const Variant& variant) {
    for (const std::int64_t width : {1, 7, 600}) {
      for (const Array& result :
           *results_of(case_of(variant, {.lengths = {600}, .width = width, .elements = Elements::ones}))) {
        if (!is_float(result.dtype)) {
          EXPECT_EQ(result.values, std::vector<Number>(result.values.size(), 0));
        }
      }
    }
  });
  const auto ranks = [](const Variant& variant) {
    return variant.op->outputs[0].kind == decl::Kind::rank_table;
  };
  for_every_operator(ranks, [](const Variant& variant) {
    EXPECT_EQ(results_of(case_of(variant, {.lengths = {1, 2, 0, 1, 2, 0}}))->at(0).values,
              (std::vector<Number>{1, 4, 0, 3, 2, 5}));
  });
}

TEST(Softmax, SubtractsTheMaximumAndGivesNoWeightToMinusInfinity) {
  for_every_variant(computing({Math::softmax, Math::log_softmax}), [](const Variant& variant) {
    for (const DType dtype : variant.dtypes()) {
      Case call = case_of(variant, {.dtype = dtype});
      const auto with_all = [&](Number value) {
        std::ranges::fill(arrays_of(call, "x")[0].values, stored_as(dtype, value));
        return output_of(call);
      };
      const Array even = with_all(0);
      EXPECT_TRUE(matches(with_all(60000), even, {.ulps = 2}));
      EXPECT_TRUE(matches(with_all(-60000), even, {.ulps = 2}));
      const Number none = variant.traits().math == Math::log_softmax ? -inf : 0;
      EXPECT_EQ(with_all(-inf).values, std::vector(even.values.size(), none));
    }
  });
}

TEST(Clip, RefusesCrossedOrNanBounds) {
  const auto has_bounds = [](const Variant& variant) {
    return variant.attr("min") != nullptr && variant.attr("max") != nullptr;
  };
  for_every_operator(has_bounds, [](const Variant& variant) {
    const auto between = [&](Number min, Number max) {
      Case call = case_of(variant);
      call.attrs["min"] = Scalar(min);
      call.attrs["max"] = Scalar(max);
      return call;
    };
    expect_refusal(between(2, 1), StatusCode::invalid_argument, "min");
    expect_refusal(between(nan, 1), StatusCode::invalid_argument, "min");
    expect_refusal(between(0, nan), StatusCode::invalid_argument, "max");
    const std::vector<Number> values = output_of(between(2, 2)).values;
    EXPECT_EQ(values, std::vector<Number>(values.size(), 2));
  });
}

TEST(IntegerDivision, RoundsAsWrittenAndRefusesZero) {
  for_every_operator(
      computing({Math::division, Math::floor_division, Math::floor_modulo}), [](const Variant& variant) {
        const bool is_mod = variant.traits().math == Math::floor_modulo;
        const bool floors = variant.traits().math == Math::floor_division;
        for (const DType dtype : variant.dtypes()) {
          if (is_float(dtype) && !is_mod && !floors) continue;
          using Numbers = std::vector<Number>;
          EXPECT_EQ(binary(variant, dtype, {7, -7, 7, -7}, {2, 2, -2, -2}),
                    (is_mod   ? Numbers{1, 1, -1, -1}
                     : floors ? Numbers{3, -4, -4, 3}
                              : Numbers{3, -3, -3, 3}));
          if (is_float(dtype)) continue;
          EXPECT_EQ(binary(variant, dtype, {lowest(dtype)}, {-1})[0], is_mod ? 0 : lowest(dtype));
          expect_refusal({variant.name(), {{"x", column_of({1, 1}, dtype)}, {"y", column_of({1, 0}, dtype)}}},
                         StatusCode::invalid_argument, "position 1");
        }
      });
}

// If overflow wraps, a result in 32 bits is the low half of the same result in 64 bits.
TEST(IntegerOverflow, Wraps) {
  const auto computes_integers = [](const Variant& variant) {
    return has(variant.dtypes(), DType::float32) && has(variant.dtypes(), DType::int32) &&
           !variant.op->inputs.empty();
  };
  Random random(1);
  for_every_variant(computes_integers, [&](const Variant& variant) {
    Case call = case_of(variant, {.lengths = {40, 3}, .dtype = DType::int32});
    for (const decl::Input& input : variant.op->inputs) {
      if (input.name != "x" && input.name != "updates") continue;
      for (Array& array : arrays_of(call, input.name)) {
        for (Number& value : array.values) value = random.value(DType::int32, Values::extreme);
      }
    }
    const Arrays narrow = *results_of(call);
    const Arrays wide = *results_of(converted(call, variant, DType::int32, DType::int64));
    for (std::size_t i = 0; i < narrow.size(); ++i) {
      EXPECT_TRUE(matches(narrow[i], mapped(wide.at(i), narrow[i].dtype, std::identity())));
    }
  });
}

TEST(Power, IsExactForIntegersAndFollowsCForFloats) {
  for_every_operator(computing({Math::power}), [](const Variant& variant) {
    EXPECT_EQ(binary(variant, DType::int64, {3, -1, 0}, {39, 63, 0}),
              (std::vector<Number>{4052555153018976267, -1, 1}));
    expect_refusal({variant.name(), {{"x", column_of({1, 1})}, {"y", column_of({1, -1})}}},
                   StatusCode::invalid_argument, "position 1");
    const std::vector<Number> special{0, -0.0, 1, -1, 2, -2, 0.5, -3, inf, -inf, nan};
    for (const Number x : special) {
      const Array expected{DType::float32, {std::ssize(special)}, special};
      Array actual = expected;
      actual.values = binary(variant, DType::float32, std::vector(special.size(), x), special);
      EXPECT_TRUE(matches(actual, mapped(expected, DType::float32, [&](Number y) { return std::pow(x, y); }),
                          {.ulps = 2}));
    }
  });
}

// A running sum in `float32` would stop at 16,777,216.
TEST(LongSums, SlowKeepTheirAccuracy) {
  constexpr std::int64_t ones = 17'825'792;
  for_every_variant(with_trait(&decl::Traits::reduces), [&](const Variant& variant) {
    if (!has(variant.dtypes(), DType::float64)) return;
    for (Sizes sizes : {Sizes{.lengths = {ones}, .width = 1}, Sizes{.lengths = {1}, .width = ones}}) {
      sizes.height = 1;
      // Every id is 0, so a scatter makes one long sum. CTC's label is then empty, and its time is linear.
      sizes.vocabulary = 1;
      sizes.elements = Elements::ones;
      const auto last_result = [&](DType dtype) {
        sizes.dtype = dtype;
        registry::Call call = sample_of(variant, sizes);
        registry::invoke_from_host(variant.callable(), call, tested_context()).throw_if_error();
        return read(*slice(*reshape(call.output<Tensor>("out"), {-1}), 0, {.start = -1}));
      };
      EXPECT_TRUE(matches(last_result(DType::float32),
                          mapped(last_result(DType::float64), DType::float32, std::identity()), {.ulps = 4}));
    }
  });
}

}  // namespace
}  // namespace raglan::test

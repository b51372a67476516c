// Checks an operator call against its expected result, in every form that the operator has.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <variant>

#include "runtime/registry/registry.h"
#include "tests/support/array.h"

namespace raglan::test {

using Argument = std::variant<Array, Arrays, RankTable>;
using Arguments = std::map<std::string, Argument>;

struct Case {
  std::string op;
  Arguments inputs{};
  std::map<std::string, registry::Attribute> attrs{};
};

/// The allowed error of an element is the sum of `ulps` and `absolute`. The default requires an exact match,
/// including the sign of zero.
struct Tolerance {
  double ulps = 0;
  Number absolute = 0;
};

/// Requires an exact match, except that +0 and -0 are equal.
inline constexpr Tolerance either_zero{.ulps = 0.25};

/// Returns the context where the named tensor must live: the device under test, or the host.
const Context& context_for(registry::Parameters parameters, const std::string& name);

bool same_bits(const Tensor& a, const Tensor& b);
testing::AssertionResult matches(const Array& actual, const Array& expected, Tolerance tolerance = {});

/// Checks the inferred output spec, and the result of the allocating form on one thread. Then checks that the
/// form that writes into guarded outputs gives the same bits on several threads, and the same values on
/// strided tensors.
void expect_outputs(const Case& call, const Arguments& expected, Tolerance tolerance = {});
inline void expect_output(const Case& call, const Argument& out, Tolerance tolerance = {}) {
  expect_outputs(call, {{"out", out}}, tolerance);
}

/// Checks that the call gives the same result when it writes over the input `overwritten`.
void expect_works_in_place(const Case& call, const std::string& overwritten);

/// Checks that the call is refused. The message must start with the operator's name and contain `words`, and
/// the outputs must stay untouched.
void expect_refusal(const Case& call, StatusCode code, const std::string& words);
testing::AssertionResult refused(const Status& status, StatusCode code, const std::string& words);

/// Runs the operator's allocating form, and returns its output `out`.
Array output_of(const Case& call);

Scalar scalar_of(DType dtype, Number value);
inline std::vector<Scalar> list_of(const Ints& values) { return {values.begin(), values.end()}; }
inline std::string name(DType dtype) { return std::string(name_of(dtype)); }

}  // namespace raglan::test

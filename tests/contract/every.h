// What the tests of the contract share. Each picks its operators by their declarations.
#pragma once

#include <functional>

#include "tests/samples/sample.h"
#include "tests/support/device.h"
#include "tests/support/expect.h"

namespace raglan::test {

using Filter = std::function<bool(const Variant&)>;
using Check = std::function<void(const Variant&)>;

/// Each of these fails if `applies` picks none.
void for_every_variant(const Filter& applies, const Check& check);
void for_every_operator(const Filter& applies, const Check& check);
inline void for_every_variant(const Check& check) {
  for_every_variant([](const Variant&) { return true; }, check);
}
inline void for_every_operator(const Check& check) {
  for_every_operator([](const Variant&) { return true; }, check);
}

/// Those whose name has a match of the regular expression.
Filter named(const std::string& pattern);
Filter taking(DType dtype);

Case case_of(const Variant& variant, const Sizes& sizes = {});
/// Large enough that threads share the work, with sequences of several blocks.
Sizes large_sizes();

/// The arrays of one input of the call, to change. None, if it is left out or is a rank table.
std::span<Array> arrays_of(Case& call, const std::string& input);
void for_each_input(const Variant& variant, const Case& call,
                    const std::function<void(const decl::Input&, Case changed)>& check);

/// The tensors of all the outputs, in the order of their names.
TensorList outputs_in(const registry::Call& call);
Result<Arrays> results_of(const Case& call, const Context& context = tested_context());
testing::AssertionResult accepted(const Case& call);

/// Whether a sequence's results are a part of the batch's, which depends on no other sequence.
bool keeps_sequences_apart(const Variant& variant);
/// The elements of an output, sequence by sequence.
Tensor in_batch_order(const std::string& output, const Tensor& tensor);

/// Runs `body` in a child process, whose failures are this test's.
void in_a_child(const std::function<void()>& body);

}  // namespace raglan::test

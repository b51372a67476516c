// Helpers for the contract tests. Each test chooses its operators by their declared arguments and traits.
#pragma once

#include <functional>

#include "tests/samples/sample.h"
#include "tests/support/device.h"
#include "tests/support/expect.h"

namespace raglan::test {

using Filter = std::function<bool(const Variant&)>;
using Check = std::function<void(const Variant&)>;

/// Each of these fails if `applies` chooses no operator.
void for_every_variant(const Filter& applies, const Check& check);
void for_every_operator(const Filter& applies, const Check& check);
inline void for_every_variant(const Check& check) {
  for_every_variant([](const Variant&) { return true; }, check);
}
inline void for_every_operator(const Check& check) {
  for_every_operator([](const Variant&) { return true; }, check);
}

Filter with_trait(bool decl::Traits::* trait);
/// Chooses the operators that compute one of these functions.
Filter computing(std::vector<decl::Math> functions);
Filter taking(DType dtype);

Case case_of(const Variant& variant, const Sizes& sizes = {});
/// These sizes are large enough that threads share the work, and that some sequences have several blocks.
Sizes large_sizes();

/// The arrays of one input, which the caller may change. There are none if it is left out or is a rank table.
std::span<Array> arrays_of(Case& call, const std::string& input);
void for_each_input(const Variant& variant, const Case& call,
                    const std::function<void(const decl::Input&, Case changed)>& check);

/// The tensors of all the outputs, in the order of their names.
TensorList outputs_in(const registry::Call& call);
/// The outputs of a call that has been made, by name.
Arguments arguments_in(const registry::Call& call);
Result<Arrays> results_of(const Case& call, const Context& context = tested_context());
testing::AssertionResult accepted(const Case& call);

/// Whether each sequence has its own part of the result, which depends on no other sequence.
bool keeps_sequences_apart(const Variant& variant);
/// The elements of an output, sequence by sequence.
Tensor in_batch_order(const decl::Output& output, const Tensor& tensor);

/// Runs `body` in a child process, and fails this test if the child fails.
void in_a_child(const std::function<void()>& body);

}  // namespace raglan::test

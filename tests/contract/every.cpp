#include "tests/contract/every.h"

#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/gradients.h"

namespace raglan::test {
namespace {

void for_every(const std::vector<Variant>& variants, const Filter& applies, const Check& check) {
  int count = 0;
  for (const Variant& variant : variants) {
    if (!applies(variant)) continue;
    SCOPED_TRACE(variant.title);
    EXPECT_NO_THROW(check(variant));
    ++count;
  }
  EXPECT_GT(count, 0) << "it applies to no operator";
}

Arrays read_all(const TensorList& tensors) {
  Arrays arrays;
  for (const Tensor& tensor : tensors) arrays.push_back(read(tensor));
  return arrays;
}

}  // namespace

void for_every_variant(const Filter& applies, const Check& check) {
  for_every(all_variants(), applies, check);
}

void for_every_operator(const Filter& applies, const Check& check) {
  for_every(all_operators(), applies, check);
}

Filter with_trait(bool decl::Traits::* trait) {
  return [trait](const Variant& variant) { return variant.traits().*trait; };
}

Filter computing(std::vector<decl::Math> functions) {
  return [functions = std::move(functions)](const Variant& variant) {
    return std::ranges::count(functions, variant.traits().math) != 0;
  };
}

Filter taking(DType dtype) {
  return [dtype](const Variant& variant) { return std::ranges::count(variant.dtypes(), dtype) != 0; };
}

Case case_of(const Variant& variant, const Sizes& sizes) {
  const registry::Call sample = sample_of(variant, sizes);
  Case call{variant.name(), {}, sample.attrs};
  for (const auto& [name, value] : sample.inputs) {
    if (const auto* table = std::get_if<RankTable>(&value)) {
      call.inputs[name] = *table;
    } else {
      const Arrays arrays = read_all(tensors_in(value));
      call.inputs[name] = std::holds_alternative<Tensor>(value) ? Argument(arrays[0]) : arrays;
    }
  }
  return call;
}

Sizes large_sizes() {
  Sizes sizes{.lengths = {600, 0, 257}, .width = 67, .height = 19};
  for (int i = 0; i < 120; ++i) sizes.lengths.push_back(i * 7 % 23);
  return sizes;
}

std::span<Array> arrays_of(Case& call, const std::string& input) {
  const auto found = call.inputs.find(input);
  if (found == call.inputs.end()) return {};
  if (auto* array = std::get_if<Array>(&found->second)) return {array, 1};
  auto* list = std::get_if<Arrays>(&found->second);
  return list != nullptr ? *list : std::span<Array>();
}

void for_each_input(const Variant& variant, const Case& call,
                    const std::function<void(const decl::Input&, Case changed)>& check) {
  for (const decl::Input& input : variant.op->inputs) {
    SCOPED_TRACE(input.name);
    Case copy = call;
    if (!arrays_of(copy, input.name).empty()) check(input, std::move(copy));
  }
}

TensorList outputs_in(const registry::Call& call) {
  TensorList all;
  for (const auto& [name, value] : call.outputs) {
    for (const Tensor& tensor : tensors_in(value)) all.push_back(tensor);
    if (const auto* table = std::get_if<RankTable>(&value)) {
      all.push_back(*Tensor::from_values(table->indices(), {table->size()}));
    }
  }
  return all;
}

Arguments arguments_in(const registry::Call& call) {
  Arguments outputs;
  for (const auto& [name, value] : call.outputs) outputs[name] = read_all(tensors_in(value));
  return outputs;
}

Result<Arrays> results_of(const Case& call, const Context& context) {
  registry::Call made = call_of(call);
  const Status status = registry::invoke_from_host(**registry::find(call.op), made, context);
  return status ? Result(read_all(outputs_in(made))) : status;
}

testing::AssertionResult accepted(const Case& call) {
  const Result<Arrays> results = results_of(call);
  if (!results) return testing::AssertionFailure() << results.status();
  for (const Array& result : *results) {
    if (const auto rebuilt = Tensor::empty(result.spec()); !rebuilt) {
      return testing::AssertionFailure() << "a result is not valid: " << rebuilt.status();
    }
  }
  return testing::AssertionSuccess();
}

bool keeps_sequences_apart(const Variant& variant) {
  return !variant.traits().mixes_sequences && !variant.attrs.contains("axis") &&
         !variant.attrs.contains("transpose_x");
}

Tensor in_batch_order(const decl::Output& output, const Tensor& tensor) {
  const Tensor ordered = output.holds == decl::Holds::final_states ? *transpose(tensor, {1, 0, 2}) : tensor;
  return *reshape(*ordered.clone()->with_lod({}), {tensor.elements()});
}

void in_a_child(const std::function<void()>& body) {
  ASSERT_EQ(std::fflush(nullptr), 0);
  const pid_t child = fork();
  if (child == 0) {
    alarm(300);  // A deadlock is a failure.
    EXPECT_NO_THROW(body());
    _exit(std::fflush(nullptr) != 0 || testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0) << (WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the child failed");
}

}  // namespace raglan::test

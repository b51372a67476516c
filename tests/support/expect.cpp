#include "tests/support/expect.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iomanip>

#include "tests/support/device.h"
#include "tests/support/guarded.h"
#include "tests/support/pools.h"

namespace raglan::test {
namespace {

using registry::Form;

bool is_close(DType dtype, Number actual, Number expected, Tolerance tolerance) {
  if (std::isnan(actual) || std::isnan(expected)) return std::isnan(actual) && std::isnan(expected);
  if (!is_float(dtype)) return actual == expected;
  if (tolerance.ulps == 0 && tolerance.absolute == 0) {
    return actual == expected && std::signbit(actual) == std::signbit(expected);
  }
  if (actual == expected) return true;
  // Infinity counts as one ulp above the highest finite value.
  const Number limit = highest(dtype) + ulp_at(dtype, inf);
  const Number error = std::abs(std::clamp(actual, -limit, limit) - std::clamp(expected, -limit, limit));
  return error <= tolerance.ulps * ulp_at(dtype, expected) + tolerance.absolute;
}

/// Returns a list unchanged, and wraps a single value in a list.
template <class One>
std::vector<One> as_list(const auto& variant) {
  const auto* one = std::get_if<One>(&variant);
  return one != nullptr ? std::vector{*one} : std::get<std::vector<One>>(variant);
}

std::string describe(const Case& call) {
  std::string text = call.op;
  for (const auto& [name, input] : call.inputs) {
    if (const auto* array = std::get_if<Array>(&input)) {
      text += "\n  " + name + ": " + to_string(array->spec());
    }
  }
  for (const auto& [name, attr] : call.attrs) {
    if (const auto* word = std::get_if<std::string>(&attr)) text += "\n  " + name + " = " + *word;
    if (const auto* number = std::get_if<Scalar>(&attr)) text += "\n  " + name + " = " + to_string(*number);
  }
  return text;
}

Status invoke_and_wait(const registry::Operator& op, registry::Call& call, Form form, const Context& on_cpu) {
  const Status status = registry::invoke(op, call, form, tests_gpu() ? tested_context() : on_cpu);
  return status ? tested_context().synchronize() : status;
}

/// One operator call on guarded memory. Its tensors cycle through `layouts`.
class Trial {
 public:
  explicit Trial(const Case& given, std::vector<Layout> layouts = {Layout::at_end})
      : op_(**registry::find(given.op)), layouts_(std::move(layouts)), call_{.attrs = given.attrs} {
    for (const auto& [name, input] : given.inputs) {
      if (const auto* table = std::get_if<RankTable>(&input)) {
        call_.inputs[name] = *table;
        continue;
      }
      TensorList tensors;
      for (const Array& array : as_list<Array>(input)) {
        tensors.push_back(Guarded(array, next_layout(), context_for(op_.inputs, name)).tensor());
      }
      call_.inputs[name] = std::holds_alternative<Array>(input) ? registry::Value(tensors[0]) : tensors;
    }
  }

  Status invoke(Form form, const Context& context = with_threads(1)) {
    call_.outputs.clear();
    if (form == Form::into) {
      if (const Status planned = invoke(Form::spec); !planned.ok()) return planned;
      for (auto& [name, output] : call_.outputs) {
        output = guarded_output(output, context_for(op_.outputs, name));
      }
    }
    return invoke_and_wait(op_, call_, form, context);
  }

  template <class One = Tensor>
  [[nodiscard]] std::vector<One> output(const std::string& name) const {
    return as_list<One>(call_.outputs.at(name));
  }
  [[nodiscard]] bool guards_intact() const { return std::ranges::all_of(outputs_, &Guarded::guards_intact); }
  [[nodiscard]] bool outputs_untouched() const { return std::ranges::all_of(outputs_, &Guarded::untouched); }

 private:
  Layout next_layout() { return layouts_[placed_++ % layouts_.size()]; }

  registry::Value guarded_output(const registry::Value& planned, const Context& context) {
    TensorList tensors;
    for (const TensorSpec& spec : as_list<TensorSpec>(planned)) {
      tensors.push_back(outputs_.emplace_back(spec, next_layout(), context).tensor());
    }
    return std::holds_alternative<TensorSpec>(planned) ? registry::Value(tensors[0]) : tensors;
  }

  const registry::Operator& op_;
  std::vector<Layout> layouts_;
  std::size_t placed_ = 0;
  registry::Call call_;
  std::vector<Guarded> outputs_;
};

/// Returns different layouts on each call, so that over many calls every pair of layouts occurs together.
std::vector<Layout> mixed_layouts() {
  static std::size_t calls = 0;
  constexpr std::size_t count = all_layouts.size();
  const std::size_t turn = calls++;
  return {all_layouts[(turn + 2) % count], all_layouts[(turn + turn / count + 3) % count],
          all_layouts[(turn + turn / count / count + 4) % count]};
}

testing::AssertionResult all_match(const TensorList& actual, const Arrays& expected, Tolerance tolerance) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " tensors, expected " << expected.size();
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (auto result = matches(read(actual[i]), expected[i], tolerance); !result) {
      return result << " (tensor " << i << ")";
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace

const Context& context_for(registry::Parameters parameters, const std::string& name) {
  return registry::is_on_host(parameters, name) ? Context::shared() : tested_context();
}

bool same_bits(const Tensor& a, const Tensor& b) {
  const std::size_t bytes = a.elements() * size_of(a.dtype());
  const auto packed = [](const Tensor& tensor) { return *tensor.to_host(tested_context())->clone(); };
  return a.spec() == b.spec() && (bytes == 0 || std::memcmp(packed(a).data(), packed(b).data(), bytes) == 0);
}

testing::AssertionResult matches(const Array& actual, const Array& expected, Tolerance tolerance) {
  if (actual.spec() != expected.spec()) {
    return testing::AssertionFailure() << "got " << actual.spec() << ", expected " << expected.spec();
  }
  for (std::size_t i = 0; i < actual.values.size(); ++i) {
    if (!is_close(actual.dtype, actual.values[i], expected.values.at(i), tolerance)) {
      return testing::AssertionFailure()
             << (testing::Message() << std::setprecision(20) << "element " << i << " is " << actual.values[i]
                                    << ", expected " << expected.values[i]);
    }
  }
  return testing::AssertionSuccess();
}

void expect_outputs(const Case& call, const Arguments& expected, Tolerance tolerance) {
  if (testing::Test::HasFailure()) return;  // Skip the rest of a sweep after its first failure.
  SCOPED_TRACE(describe(call));
  Trial planned(call, {Layout::at_start});
  Trial alone = planned;
  Trial scrambled(call);
  Trial strided(call, mixed_layouts());
  ASSERT_EQ(planned.invoke(Form::spec).message(), "ok");
  ASSERT_EQ(alone.invoke(Form::allocate).message(), "ok");
  ASSERT_EQ(scrambled.invoke(Form::into, with_backward_pool()).message(), "ok");
  ASSERT_EQ(strided.invoke(Form::into, with_threads(3)).message(), "ok");
  EXPECT_TRUE(scrambled.guards_intact() && strided.guards_intact());

  for (const auto& [name, arrays] : expected) {
    SCOPED_TRACE(name);
    const TensorList first = alone.output(name);
    ASSERT_TRUE(all_match(first, as_list<Array>(arrays), tolerance));
    EXPECT_TRUE(std::ranges::equal(planned.output<TensorSpec>(name), first, {}, {}, &Tensor::spec));
    EXPECT_TRUE(std::ranges::equal(scrambled.output(name), first, same_bits))
        << "the threads changed the bits";
    Arrays values;
    for (const Tensor& tensor : first) values.push_back(read(tensor));
    EXPECT_TRUE(all_match(strided.output(name), values, {})) << "the strides changed the values";
  }
}

void expect_works_in_place(const Case& call, const std::string& overwritten) {
  if (testing::Test::HasFailure()) return;
  SCOPED_TRACE(describe(call) + "\n  over " + overwritten);
  const Array expected = output_of(call);
  for (const Layout layout : {Layout::at_end, mixed_layouts()[0]}) {
    const auto& before = std::get<Array>(call.inputs.at(overwritten));
    const Guarded memory(before.spec(), layout);
    memory.overwrite(before);
    registry::Call in_place{.attrs = call.attrs};
    for (const auto& [name, input] : call.inputs) {
      in_place.inputs[name] = *tensor_of(std::get<Array>(input)).to_device(tested_context());
    }
    in_place.outputs["out"] = in_place.inputs[overwritten] = *memory.tensor().with_lod(before.spec().lod);

    ASSERT_EQ(invoke_and_wait(**registry::find(call.op), in_place, Form::into, with_threads(3)).message(),
              "ok");
    EXPECT_TRUE(matches(read(std::get<Tensor>(in_place.outputs["out"])), expected));
    EXPECT_TRUE(memory.guards_intact());
  }
}

testing::AssertionResult refused(const Status& status, StatusCode code, const std::string& words) {
  if (status.code() == code && status.message().find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "got " << status << "\nexpected " << code << " with \"" << words
                                     << '"';
}

void expect_refusal(const Case& call, StatusCode code, const std::string& words) {
  SCOPED_TRACE(describe(call));
  Trial trial(call);
  for (const Form form : {Form::allocate, Form::into}) {
    const Status status = trial.invoke(form, with_threads(3));
    ASSERT_TRUE(refused(status, code, words));
    EXPECT_TRUE(status.message().starts_with(call.op + ": ")) << status;
  }
  EXPECT_TRUE(trial.outputs_untouched());
}

Array output_of(const Case& call) {
  Trial trial(call);
  trial.invoke(Form::allocate).throw_if_error();
  return read(trial.output("out")[0]);
}

Scalar scalar_of(DType dtype, Number value) {
  if (is_float(dtype)) return value;
  return value < 0 ? Scalar(static_cast<std::int64_t>(value)) : Scalar(static_cast<std::uint64_t>(value));
}

}  // namespace raglan::test

#pragma once

#include "tests/support/device.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {

class AgainstCpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!tests_gpu()) GTEST_SKIP() << "RAGLAN_TEST_DEVICE names no GPU";
  }

  Array floats(const Ints& shape, DType dtype = DType::float32) { return random.array(dtype, shape); }

  Array batch(const Ints& lengths, std::int64_t width, DType dtype = DType::float32) {
    return random.ragged(dtype, lengths, width);
  }

  static Case initializer_call(const Initializer& initializer, const Ints& shape,
                               DType dtype = DType::float32) {
    return {
        "initialize", {}, {{"initializer", initializer}, {"shape", list_of(shape)}, {"dtype", name(dtype)}}};
  }

  static void expect_as_cpu(const Case& call, Tolerance tolerance = {}) {
    registry::Call on_cpu{.attrs = call.attrs};
    for (const auto& [name, input] : call.inputs) {
      on_cpu.inputs[name] = std::visit([](const auto& given) { return value_of(given); }, input);
    }
    registry::invoke(**registry::find(call.op), on_cpu, registry::Form::allocate).throw_if_error();
    Arguments expected;
    for (const auto& [name, output] : on_cpu.outputs) expected[name] = read(std::get<Tensor>(output));
    expect_outputs(call, expected, tolerance);
  }

  Random random{7};
  const Context& on = tested_context();

 private:
  static registry::Value value_of(const Array& array) { return tensor_of(array); }
  static registry::Value value_of(const Arrays& arrays) { return tensors_of(arrays); }
  static registry::Value value_of(const RankTable& table) { return table; }
};

}  // namespace raglan::test

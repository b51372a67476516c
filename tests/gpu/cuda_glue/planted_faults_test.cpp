// Proves that the mock can fail. Each test plants a fault in the library's own PTX or calls.
#include <regex>

#include "tests/gpu/cuda_glue/fixture.h"

namespace raglan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class PlantedFault : public CudaGlue {
 protected:
  static void plant(const std::string& pattern, const std::string& replacement) {
    mock_cuda::set_ptx_editor(
        [=](const std::string& text) { return std::regex_replace(text, std::regex(pattern), replacement); });
  }

  /// The wait must fail with `device_error`, and name the cause. Taking the violation makes the device usable
  /// again.
  void expect_fault(const Result<Tensor>& result, const std::string& cause) {
    ASSERT_TRUE(result.ok());
    const Status status = on.synchronize();
    EXPECT_EQ(status.code(), StatusCode::device_error);
    EXPECT_THAT(std::string(status.message()), HasSubstr(cause));
    EXPECT_THAT(mock_cuda::take_violations(), ElementsAre(HasSubstr(cause)));
  }

  Tensor x = *initialize(init::Uniform{}, {64, 128}, {}, on);
  const std::vector<float> normalized = values_in(*layer_norm(x, {}, on), on);

  void TearDown() override {
    x = Tensor();
    CudaGlue::TearDown();
  }
};

TEST_F(PlantedFault, AMisalignedLoad) {
  plant(R"((ld\.global\.v4.*\[%rd\d+)\])", "$1+4]");
  expect_fault(relu(x, on), "the address is misaligned");
}

TEST_F(PlantedFault, AStrayStore) {
  plant(R"((st\.global\.v4\.b32 \[%rd\d+)\])", "$1+16]");
  expect_fault(relu(x, on), "outside the memory that the kernel was given");
}

TEST_F(PlantedFault, SharedMemoryAtAddressZero) {
  plant(",raglan_shared;", ",0;");
  expect_fault(layer_norm(x, {}, on), "outside the shared memory");
}

TEST_F(PlantedFault, EveryBlockWritingTheSameRow) {
  plant("%ctaid.x", "0");
  ASSERT_TRUE(layer_norm_into(x, x, {}, on).ok());
  expect_fault(x, "one block stores bytes that another block uses");
}

TEST_F(PlantedFault, AMissingBarrier) {
  EXPECT_EQ(values_in(*layer_norm(x, {}, on), on), normalized);
  mock_cuda::set_ptx_editor([](std::string text) { return text.erase(text.rfind("bar.sync 0;"), 11); });
  EXPECT_NE(values_in(*layer_norm(x, {}, on), on), normalized);
}

TEST_F(PlantedFault, AMissingWait) {
  const Context other = *Context::make({.device = first_gpu, .stream = mock_cuda::make_stream(0)});
  const auto count_wrong_answers = [&](bool drops_the_wait) {
    int wrong = 0;
    for (int round = 0; round < 20; ++round) {
      fill_into(x, x, round, on).throw_if_error();
      if (drops_the_wait) mock_cuda::fail_next("cuStreamWaitEvent", 0);
      wrong += values_in(*relu(x, other), other)[0] == static_cast<float>(round) ? 0 : 1;
    }
    return wrong;
  };
  EXPECT_EQ(count_wrong_answers(false), 0);
  EXPECT_GT(count_wrong_answers(true), 0);
}

}  // namespace
}  // namespace raglan::test

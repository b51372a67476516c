#include "generators/compiler/gpu/offload.h"

#include "generators/compiler/gpu/back_ends.h"
#include "generators/compiler/passes/addresses.h"
#include "generators/compiler/passes/multiply_add.h"
#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

/// Makes a GPU kernel that applies `formula` to each element. A block stages its results in shared memory.
Func gpu_map(const std::function<Expr(Expr)>& formula) {
  const ImageParam input(Float(32), 1, "input");
  const Var x("x");
  const Var block("block");
  Func staged("staged");
  Func out("out");
  staged(x) = formula(input(x));
  out(x) = staged(x);
  out.gpu_tile(x, block, x, 32, TailStrategy::RoundUp);
  staged.compute_at(out, block).store_in(MemoryType::GPUShared).gpu_threads(x);
  return out;
}

Expr square_plus_one(const Expr& x) { return x * x + 1; }

std::vector<DeviceProgram> programs_of(const Func& out) {
  std::vector<DeviceProgram> programs;
  offload(lowered_for_gpu(out), "tiny", programs);
  return programs;
}

TEST(Offload, LeavesALauncherThatNeedsNoHalideRuntime) {
  std::vector<DeviceProgram> programs;
  const Stmt launcher = offload(lowered_for_gpu(gpu_map(square_plus_one)), "tiny", programs);
  ASSERT_EQ(programs.size(), 1);
  EXPECT_THAT(to_text(programs[0].loop), HasSubstr("error_flag[0]"));

  const Stmt finished = with_code(launcher, {{{"tiny_0", "some PTX"}}, {{"tiny_0", "some OpenCL"}}});
  EXPECT_TRUE(all<For>(finished).empty());
  EXPECT_THAT(to_text(finished), testing::ContainsRegex("raglankernel_launch.*some PTX.*some OpenCL"));
  for (const Call* call : all<Call>(finished)) EXPECT_FALSE(call->name.starts_with("halide_")) << call->name;
  EXPECT_THAT([&] { with_code(finished, {}); }, fails_with("no place for a program's text"));
}

TEST(Offload, HalideCallsItsOwnRuntime) {
  EXPECT_THAT(to_text(module_of(gpu_map(square_plus_one), gpu_target())), HasSubstr("halide_opencl_run"));
}

TEST(Offload, FailsUnlessAllTheWorkIsOnTheGpu) {
  const Var x("x");
  Func out("out");
  out(x) = x;
  EXPECT_THAT([&] { programs_of(out); }, fails_with("is not on the GPU"));
  std::vector<DeviceProgram> programs;
  EXPECT_THAT([&] { offload(Evaluate::make(0), "tiny", programs); }, fails_with("no loop over GPU blocks"));
}

TEST(Offload, FailsIfTheBypassWasNotAttached) {
  Module module("tiny", gpu_target());
  EXPECT_THAT([&] { OffloadBypass().restore(module); }, fails_with("did not bypass"));
}

TEST(BackEnds, FuseOnlyWhatIsMarked) {
  const std::vector<DeviceProgram> strict = programs_of(gpu_map(square_plus_one));
  EXPECT_THAT(ptx_of(strict).at("tiny_0"), testing::AllOf(HasSubstr("mul.rn.f32"), Not(HasSubstr("fma."))));
  EXPECT_THAT(opencl_c_of(strict).at("tiny_0"), HasSubstr("FP_CONTRACT OFF"));

  const std::vector<DeviceProgram> fused =
      programs_of(gpu_map([](const Expr& x) { return multiply_add(x, x, 1.0F); }));
  EXPECT_THAT(ptx_of(fused).at("tiny_0"), HasSubstr("fma.rn.f32"));
  EXPECT_THAT(opencl_c_of(fused).at("tiny_0"), HasSubstr("=fma("));
}

TEST(BackEnds, PtxNamesItsSharedMemory) {
  const std::string ptx = ptx_of(programs_of(gpu_map(square_plus_one))).at("tiny_0");
  EXPECT_THAT(ptx, testing::AllOf(HasSubstr(".extern .shared"), Not(HasSubstr("envreg"))));
}

TEST(BackEnds, OnlyPtxUnrollsALoopOverSharedMemory) {
  const ImageParam input(Float(32), 1, "input");
  const Var x("x");
  const Var block("block");
  const RDom r(0, 200, "r");
  Func staged("staged");
  Func out("out");
  staged(x) = input(x);
  out(x) = sum(staged(x + r));
  out.gpu_tile(x, block, x, 32, TailStrategy::RoundUp);
  staged.compute_at(out, block).store_in(MemoryType::GPUShared).gpu_threads(x);
  const std::vector<DeviceProgram> programs = programs_of(out);
  EXPECT_EQ(split_string(ptx_of(programs).at("tiny_0"), "ld.shared").size(), 201);
  EXPECT_THAT(opencl_c_of(programs).at("tiny_0"), HasSubstr("for ("));
}

TEST(BackEnds, HalideFusesStrictCodeAndNamesNoSharedMemoryInPtx) {
  const DeviceProgram program = programs_of(gpu_map(square_plus_one)).at(0);
  const auto generator = new_CodeGen_PTX_Dev(
      Target(Target::OSUnknown, Target::ArchUnknown, 64,
             {Target::CUDA, Target::CUDACapability70, Target::LargeBuffers, Target::StrictFloat}));
  generator->init_module();
  generator->add_kernel(program.loop, program.name, program.arguments);
  const std::string ptx = generator->compile_to_src().data();
  EXPECT_THAT(ptx,
              testing::AllOf(HasSubstr("fma."), HasSubstr("st.shared"), Not(HasSubstr(".extern .shared"))));
}

TEST(BackEnds, FailIfAMarkerIsLeft) {
  const std::vector<DeviceProgram> programs =
      programs_of(gpu_map([](const Expr& x) { return element_at(Float(32), cast<std::uint64_t>(x), 0); }));
  EXPECT_THAT([&] { ptx_of(programs); }, fails_with("marker raglan_element_at"));
  EXPECT_THAT([&] { opencl_c_of(programs); }, fails_with("marker raglan_element_at"));
}

}  // namespace
}  // namespace raglan::gen

#include "generators/compiler/passes/software_pipeline.h"

#include "generators/compiler/passes/aliases.h"
#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

/// Adds up tiles of 32 numbers, each of which is first copied to shared memory and then read in reverse.
struct StagedSum {
  explicit StagedSum(bool is_conditional = false) {
    const Var x("x");
    const Var block("block");
    const Var number("number");
    Func staged("staged");
    Func sum("sum");
    staged(x, number) = is_conditional ? branch(input.width() > 9, input(x, number), 0) : input(x, number);
    sum(x) += staged(31 - x, tile);
    out(x) = sum(x);
    out.bound(x, 0, 32).gpu_tile(x, block, x, 16);
    sum.compute_at(out, block).gpu_threads(x).update().reorder(x, tile).gpu_threads(x);
    staged.compute_at(sum, tile).store_in(MemoryType::GPUShared).gpu_threads(x);
    pipeline = out;
  }

  ImageParam input{Int(32), 2, "input"};
  RDom tile{0, input.height(), "tile"};
  Func out{"out"};
  Pipeline pipeline;
};

/// Describes the loads of the input, the stores to shared memory and the loop over tiles, in order.
std::string outline_of(const Stmt& code) {
  struct Outline : IRVisitor {
    using IRVisitor::visit;
    void visit(const For* loop) override {
      const bool is_serial = loop->for_type == ForType::Serial;
      text += is_serial ? "for { " : "";
      IRVisitor::visit(loop);
      text += is_serial ? "}" : "";
    }
    void visit(const Load* load) override { text += load->name == "input" ? "load " : ""; }
    void visit(const Store* store) override {
      IRVisitor::visit(store);
      if (const auto* copied = store->value.as<Load>(); copied != nullptr && is_staged(store, copied)) {
        text += "stage ";
      }
    }
    static bool is_staged(const Store* store, const Load* copied) {
      return store->name.find("staged") != std::string::npos && copied->name != store->name;
    }
    std::string text;
  } outline;
  code.accept(&outline);
  return outline.text;
}

TEST(SoftwarePipeline, LoadsTheNextTileOnceThisOneIsStaged) {
  const StagedSum staged;
  load_one_iteration_early(staged.pipeline, staged.tile);
  EXPECT_EQ(outline_of(lowered_for_gpu(staged.pipeline)), "load for { stage load }");
}

TEST(SoftwarePipeline, HalideLoadsEachTileWhenItIsNeeded) {
  EXPECT_EQ(outline_of(lowered_for_gpu(StagedSum().pipeline)), "for { load stage }");
}

TEST(SoftwarePipeline, FailsIfALoadIsConditional) {
  const StagedSum staged(true);
  load_one_iteration_early(staged.pipeline, staged.tile);
  EXPECT_THAT([&] { lowered_for_gpu(staged.pipeline); }, fails_with("not loaded in every iteration"));
}

TEST(SoftwarePipeline, FailsIfThereIsNoSuchLoop) {
  const StagedSum staged;
  load_one_iteration_early(staged.pipeline, RDom(0, 2, "other"));
  EXPECT_THAT([&] { lowered_for_gpu(staged.pipeline); }, fails_with("no loop over other"));
}

}  // namespace
}  // namespace raglan::gen

#include "generators/compiler/passes/prefetch.h"

#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

/// Gathers rows of `table`, each of two cache lines.
struct Gather {
  Gather() {
    out(column, row) = table(column, unsafe_promise_clamped(ids(row), 0, table.height() - 1));
    out.bound(column, 0, 32).vectorize(column, 8).unroll(column);
    pipeline = out;
  }

  ImageParam table{Float(32), 2, "table"}, ids{Int(32), 1, "ids"};
  Var column{"column"}, row{"row"};
  Func out{"out"};
  Pipeline pipeline;
};

std::vector<std::string> prefetches_in(const Stmt& code) {
  std::vector<std::string> found;
  for (const Call* call : all<Call>(code)) {
    if (call->name == "llvm.prefetch.p0") found.push_back(to_text(Expr(call)));
  }
  return found;
}

TEST(Prefetch, FetchesEachLineOnceIntoL1) {
  const Gather gather;
  prefetch_ahead(gather.pipeline, "table", gather.row, 1024);
  EXPECT_THAT(prefetches_in(lowered(gather.pipeline)), ElementsAre(HasSubstr("1024"), HasSubstr("1024")));
  EXPECT_THAT(assembly_of(module_of(gather.pipeline)), HasSubstr("prefetcht0"));
}

TEST(Prefetch, FollowsAnIndexThatIsDataAndStopsWithTheLoop) {
  const Gather gather;
  prefetch_for_later(gather.pipeline, "table", gather.row, 7);
  EXPECT_THAT(prefetches_in(lowered(gather.pipeline)).at(0), testing::ContainsRegex("ids\\[.*min\\(7, "));
}

TEST(Prefetch, MayLookPastTheEndOfTheLoop) {
  const Gather gather;
  prefetch_past_the_end(gather.pipeline, "table", gather.row, 7);
  EXPECT_THAT(prefetches_in(lowered(gather.pipeline)).at(0), testing::ContainsRegex("ids\\[.* \\+ 7"));
}

TEST(Prefetch, FetchesTheNextPanelIntoL2) {
  const Var column("column");
  const Var row("row");
  Func out("out");
  out(column, row) = column + row;
  const Pipeline pipeline(out);
  prefetch_next_panel(pipeline, row, column, {Expr(std::uint64_t{4096}), 64, const_true()});
  EXPECT_THAT(assembly_of(module_of(pipeline)), HasSubstr("prefetcht1"));
}

TEST(Prefetch, ADistanceOfZeroAsksForNone) {
  const Gather gather;
  prefetch_ahead(gather.pipeline, "table", gather.row, 0);
  prefetch_for_later(gather.pipeline, "table", gather.row, 0);
  EXPECT_TRUE(prefetches_in(lowered(gather.pipeline)).empty());
}

TEST(Prefetch, HalideHasOnlyTheNonTemporalOne) {
  Gather gather;
  gather.out.prefetch(gather.ids, gather.row, gather.row, 64);
  EXPECT_THAT(assembly_of(module_of(gather.pipeline)), HasSubstr("prefetchnta"));
}

TEST(Prefetch, FailsIfItFindsNoLoopOrNoVectorAccess) {
  for (const auto& [buffer, loop] : {std::pair("table", "misspelt"), {"misspelt", "row"}, {"ids", "row"}}) {
    const Gather gather;
    prefetch_ahead(gather.pipeline, buffer, Var(loop), 1024);
    EXPECT_THAT([&] { lowered(gather.pipeline); }, fails_with("prefetch: no loop"));
  }
  for (const auto& [outer, inner] : {std::pair("row", "misspelt"), {"misspelt", "row"}}) {
    const Gather gather;
    prefetch_next_panel(gather.pipeline, Var(outer), Var(inner),
                        {Expr(std::uint64_t{4096}), 64, const_true()});
    EXPECT_THAT([&] { lowered(gather.pipeline); }, fails_with("misspelt"));
  }
}

}  // namespace
}  // namespace raglan::gen

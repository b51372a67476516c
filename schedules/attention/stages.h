#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// For each panel of queries in turn: `scores` from `dots(lane, key)`, their `peak`, the `weights`, their
/// `sum`, and a `factor`. The update of `out` then runs over `each` member, group and panel, and reads
/// `values(column, member)`.
struct AttentionStages {
  int panel_lanes, group_size;
  Halide::Func dots{"dots"}, scores{"scores"}, peak{"peak"}, weights{"weights"}, sum{"sum"}, factor{"factor"};
  Halide::Func values{"values"}, out{};
  Halide::Var lane{"lane"}, key{"key"}, panel{"panel"}, head{"head"}, column{"column"}, member{"member"};
  Halide::RDom each{};
};

/// For each `tile` of `keys`: `scores(key, query)` from `dots`, their `peak`, the `weights`, and a
/// `chain(column, query)` over those, which joins the `total`. The update of `out` stores `each` query of
/// each block.
struct AttentionGpuStages {
  int keys, queries;
  Halide::Func dots{"dots"}, scores{"scores"}, peak{"peak"}, weights{"weights"}, chain{"chain"};
  Halide::Func total{"total"}, out{};
  Halide::Var key{"key"}, column{"column"}, query{"query"}, block{"block"}, head{"head"};
  Halide::RDom tile{}, each{};
};

void schedule_cpu(AttentionStages stages, Scheduler& scheduler);
void schedule_gpu(AttentionGpuStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules

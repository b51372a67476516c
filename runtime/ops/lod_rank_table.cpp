#include "host/lod_rank_table.h"

#include "runtime/core/ranking.h"

namespace raglan::ops {

TensorSpec plan(const LodRankTableArgs& args) {
  const Lod& lod = args.x.lod();
  if (args.level >= lod.depth()) {
    refuse(StatusCode::invalid_argument, "level is {}, but the LoD of x has levels 0 to {}", args.level,
           lod.depth() - 1);
  }
  return {DType::int64, Shape({level_of(lod, static_cast<int>(args.level)).entries()})};
}

RankTable derive(const Context& /*context*/, const LodRankTableArgs& args, const TensorSpec& /*out*/) {
  return Ranking::of(args.x.lod(), static_cast<int>(args.level));
}

}  // namespace raglan::ops

// Embedding bags on the CPU. This reduces the table rows that a segment of ids selects, as
// segment_reduce/cpu.cpp reduces a segment of consecutive rows.
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/bags/variants.h"
#include "generators/kernels/segment_reduce/block_constants.h"
#include "generators/kernels/segment_reduce/reducer.h"
#include "generators/kernels/segment_reduce/variants.h"
#include "generators/support/kernel.h"
#include "schedules/bags/stages.h"

namespace raglan {
inline namespace {  // `Kernel::add` finds `key_of` in the namespace of the enum.

gen::Key key_of(BagWeights weights) { return gen::enum_key("BagWeights", {"none", "given"}, weights); }

}  // namespace
}  // namespace raglan

namespace raglan::gen {
namespace {

class ReduceBags : public KernelGenerator<ReduceBags> {
 public:
  ReduceBags(Reduction reduction, DType from, DType to, BagWeights weighted)
      : reduction_(reduction), from_(from), to_(to), is_weighted_(weighted == BagWeights::given) {}

  Input<Buffer<void, 2>> table{"table"};      // (column, id)
  Input<Buffer<int, 2>> ids{"ids"};           // (0, row)
  Input<Buffer<void, 2>> weights{"weights"};  // (0, row)
  Input<Buffer<int, 1>> begins{"begins"};
  Input<Buffer<int, 1>> ends{"ends"};
  Input<int> divisor{"divisor"};
  Input<std::uint64_t> pad{"pad"};
  Output<Buffer<void, 2>> out{"out"};  // (column, segment)

  void configure() {
    table.set_type(word_type(from_));
    weights.set_type(word_type(from_));
    out.set_type(word_type(to_));
  }

  void generate() {
    const Reducer reducer(reduction_);
    const Var column("column");
    const Var segment("segment");
    // A bag of more than one block is treated as empty here. Later calls reduce it block by block.
    const Expr rows = ends(segment) - begins(segment);
    const Expr length = select(rows > block_rows, 0, rows);
    RDom r(0, block_rows, "r");
    stop_at(r, r, length);
    // This clamp lets a prefetch look any distance ahead without reading past the ids.
    const Expr row = inside(ids, 1, begins(segment) + min(r, ids.height() - 1 - begins(segment)));

    Expr term = decode(from_, table(column, inside(table, 1, ids(0, row))));
    if (is_weighted_) term *= decode(from_, weights(0, row));
    Func total("total");
    total(column, segment) = reducer.neutral(term.type());
    total(column, segment) = reducer.extend(values_of(total(column, segment)), Tuple(term));
    out(column, segment) = reducer.finish(values_of(total(column, segment)), to_, length, divisor, pad)[0];

    start_at_zero(table, ids, weights, begins, ends, out);
    apply_schedule(schedules::BagStages{table, total, out, column, segment, r.x, from_ != DType::float64});
  }

 private:
  Reduction reduction_;
  DType from_, to_;
  bool is_weighted_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel bags{"reduce_bags"};
  for (const DType dtype : decl::floats) {
    bags.add<ReduceBags>(Reduction::max, dtype, dtype, BagWeights::none);
    for (const BagWeights weights : {BagWeights::none, BagWeights::given}) {
      bags.add<ReduceBags>(Reduction::sum, dtype, dtype, weights);
      // The partial sums of blocks stay in the compute type, so that they are rounded only once.
      if (compute_dtype(dtype) != dtype) {
        bags.add<ReduceBags>(Reduction::sum, dtype, compute_dtype(dtype), weights);
      }
    }
  }
  return {bags};
}

}  // namespace raglan::gen

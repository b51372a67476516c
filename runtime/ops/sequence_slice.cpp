#include "host/sequence_slice.h"

#include "runtime/core/columns.h"
#include "runtime/kernels/row_moves/short_runs.h"

namespace raglan::ops {
namespace {

[[noreturn]] void refuse_slice(std::int64_t offset, std::int64_t length, std::int64_t s, std::int64_t rows) {
  refuse(StatusCode::out_of_range,
         "offset and length hold {} and {} at position {}, but that sequence of x has {} row{s}", offset,
         length, s, rows);
}

}  // namespace

TensorSpec plan(const SequenceSliceArgs& args) {
  const Tensor& x = args.x;
  const LodLevel& sequences = last_level(x.lod());
  check_column("offset", args.offset, sequences.entries(), "sequence of x");
  check_column("length", args.length, sequences.entries(), "sequence of x");
  const HostIntegers firsts(args.offset);
  const HostIntegers counts(args.length);
  const std::int64_t* const offsets = sequences.offsets.data();
  const Lod lod =
      with_lengths(x.lod(), [offsets, offset = firsts.data(), length = counts.data()](std::int64_t s) {
        const std::int64_t first = offset[s];
        const std::int64_t count = length[s];
        const std::int64_t rows = offsets[s + 1] - offsets[s];
        if ((first | count) < 0 || count > rows - first) refuse_slice(first, count, s, rows);
        return count;
      });
  return {x.dtype(), with_rows(x.shape(), lod.rows()), lod};
}

void run(const Context& context, const SequenceSliceArgs& args, const Tensor& out) {
  const std::int64_t* const whole = args.x.lod().offsets().data();
  const std::int64_t* const kept = out.lod().offsets().data();
  const HostIntegers firsts(args.offset);
  const std::int64_t* const offset = firsts.data();
  GatheredRuns{out.lod(), out.lod().depth() - 1}.copy(context, Rows::of(args.x), Rows::of(out),
                                                      [=](std::int64_t first, std::int64_t last, auto& runs) {
                                                        for (std::int64_t s = first; s < last; ++s) {
                                                          const std::int64_t begin = whole[s] + offset[s];
                                                          runs.add(begin, begin + (kept[s + 1] - kept[s]));
                                                        }
                                                      });
}

}  // namespace raglan::ops

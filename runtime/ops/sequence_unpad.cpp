#include "host/sequence_unpad.h"

#include "runtime/core/columns.h"
#include "runtime/kernels/row_moves/padding.h"

namespace raglan::ops {
namespace {

[[noreturn]] void refuse_length(std::int64_t length, std::int64_t s, std::int64_t steps) {
  refuse(StatusCode::out_of_range, "length holds {} at position {}, expected 0 to {}, the steps of x", length,
         s, steps);
}

}  // namespace

TensorSpec plan(const SequenceUnpadArgs& args) {
  const Shape& padded = args.x.shape();
  check_column("length", args.length, padded[0], "row of x");
  const HostIntegers lengths(args.length);
  const Lod lod = lod_of(padded[0], [lengths = lengths.data(), most = padded[1]](std::int64_t s) {
    const std::int64_t length = lengths[s];
    if (length < 0 || length > most) refuse_length(length, s, most);
    return length;
  });
  const Shape steps = padded.rank() == 2 ? Shape({0, 1}) : Shape(IntList(padded.begin() + 1, padded.end()));
  return {args.x.dtype(), with_rows(steps, lod.rows()), lod};
}

void run(const Context& context, const SequenceUnpadArgs& args, const Tensor& out) {
  const Tensor& x = args.x;
  const Rows rows = Rows::of(out);
  unpad_rows(context, {TensorInternals::bytes(x), rows.dtype, x.shape()[0] * x.shape()[1], rows.width},
             last_level(out.lod()), rows);
}

}  // namespace raglan::ops

#include "host/ctc_align.h"

#include "runtime/entry/columns.h"

namespace raglan::ops {

Selection select(const Context& context, const CtcAlignArgs& args) {
  check_column("x", args.x);
  return {context, args.x, {args.blank}, args.merge_repeated ? Repeats::merged : Repeats::kept};
}

}  // namespace raglan::ops

#include "host/sequence_erase.h"

#include "runtime/entry/columns.h"

namespace raglan::ops {

Selection select(const Context& context, const SequenceEraseArgs& args) {
  check_column("x", args.x);
  return {context, args.x, args.tokens};
}

}  // namespace raglan::ops

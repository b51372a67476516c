#include "generators/compiler/passes/argument_sizes.h"

#include <stdexcept>

#include "generators/interface/text/text.h"

namespace raglan::gen {

using Halide::Expr;
using namespace Halide::Internal;

void record_argument_sizes(LoweredFunc& function) {
  const Halide::Type integer = Halide::Int(32);
  const Stmt original = function.body;
  for (const LoweredArgument& argument : function.args) {
    const auto record = [&](int dimension, const Expr& size) {
      const std::string label = format("$ $ $", function.name, argument.name, dimension);
      function.body = Block::make(
          Evaluate::make(Call::make(integer, "raglankernel_record_size", {label, size}, Call::Extern)),
          function.body);
    };
    if (argument.is_scalar() && argument.type == integer) record(0, Variable::make(integer, argument.name));
    const Expr buffer = Variable::make(Halide::type_of<halide_buffer_t*>(), argument.name + ".buffer");
    for (int d = 0; d < int{argument.dimensions}; ++d) {
      record(d, Call::make(integer, Call::buffer_get_extent, {buffer, d}, Call::Extern));
    }
  }
  if (function.body.same_as(original)) {
    throw std::logic_error(format("$ has no sizes to record", function.name));
  }
}

}  // namespace raglan::gen

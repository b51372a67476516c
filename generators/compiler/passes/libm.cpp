#include "generators/compiler/passes/libm.h"

#include <stdexcept>

#include "generators/interface/text/text.h"

namespace raglan::gen {

using Halide::Expr;
using Halide::Internal::Call;

Expr libm(const std::string& name, const Expr& x, const Expr& y) {
  Expr call = Call::make(x.type(), x.type().bits() == 32 ? name + "f" : name, {x, y}, Call::PureExtern);
  if (!is_libm(call.as<Call>())) throw std::logic_error(format("the GPU back ends do not translate $", name));
  return call;
}

bool is_libm(const Call* call) {
  return call->name == "pow" || call->name == "powf" || call->name == "fmod" || call->name == "fmodf";
}

}  // namespace raglan::gen

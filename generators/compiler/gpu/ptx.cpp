#include <set>
#include <stdexcept>

#include "generators/compiler/gpu/back_ends.h"
#include "generators/compiler/passes/float16.h"
#include "generators/compiler/passes/libm.h"
#include "generators/compiler/passes/multiply_add.h"
#include "generators/compiler/passes/pass.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

using namespace Halide;
using namespace Halide::Internal;

/// Halide puts shared memory at address 0, which is reserved for the system from sm_80 on. Halide's IR cannot
/// name a PTX symbol, so each access adds this register as a placeholder, and the register is then replaced
/// in the text.
constexpr const char* placeholder_register = "envreg0";
constexpr const char* shared_symbol = "raglan_shared";

Expr intrinsic(const Type& type, const std::string& name, const std::vector<Expr>& arguments) {
  return Call::make(type, "llvm." + name, arguments, Call::PureExtern);
}

/// Calls explicitly rounded intrinsics. Otherwise LLVM would fuse any multiplication with an addition, and
/// libdevice would flush subnormals.
class RewriteForPtx : public IRMutator {
 public:
  [[nodiscard]] bool uses_shared_memory() const { return !shared_.empty(); }

 private:
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    const std::vector<Expr> arguments = mutate_with_changes(call->args).first;
    const Type type = call->type;
    const std::string rounded = type.bits() == 32 ? ".rn.f" : ".rn.d";
    const std::string sized = ".f" + std::to_string(type.bits());
    if (call->is_intrinsic(Call::strict_mul)) return intrinsic(type, "nvvm.mul" + rounded, arguments);
    if (call->is_intrinsic(Call::strict_div)) return intrinsic(type, "nvvm.div" + rounded, arguments);
    if (call->name.starts_with("sqrt_f")) return intrinsic(type, "nvvm.sqrt" + rounded, arguments);
    if (call->name.starts_with("floor_f")) return intrinsic(type, "floor" + sized, arguments);
    if (call->is_intrinsic(Call::abs) && type.is_float()) return intrinsic(type, "fabs" + sized, arguments);
    if (call->name == multiply_add_marker) return intrinsic(type, "fma" + sized, arguments);
    if (call->name == from_float16_marker) return cast(type, reinterpret(Float(16), arguments[0]));
    if (call->name == to_float16_marker) return reinterpret(type, cast(Float(16), arguments[0]));
    if (is_libm(call)) return through_float64(call, "__nv_", arguments);
    return Call::make(type, call->name, arguments, call->call_type);
  }

  Stmt visit(const Allocate* op) override {
    if (op->memory_type == MemoryType::GPUShared) shared_ = op->name;
    return IRMutator::visit(op);
  }

  /// Unrolls each innermost loop of constant length that reads shared memory. In a loop, `ptxas` loses track
  /// of the addresses' alignment, and does not merge adjacent loads. The schedules leave these loops alone,
  /// which keeps the OpenCL short.
  Stmt visit(const For* loop) override {
    const int loops_before = ++loops_;
    const int loads_before = shared_loads_;
    Stmt result = IRMutator::visit(loop);
    const auto extent = as_const_int(loop->extent);
    if (loop->for_type != ForType::Serial || !extent || loops_ > loops_before ||
        shared_loads_ == loads_before) {
      return result;
    }
    std::vector<Stmt> iterations(*extent);
    for (int i = 0; i < *extent; ++i) {
      iterations[i] = LetStmt::make(loop->name, loop->min + i, result.as<For>()->body);
    }
    return Block::make(iterations);
  }

  Expr with_offset(const Expr& index, const Type& type) {
    return mutate(index) +
           intrinsic(Int(32), format("nvvm.read.ptx.sreg.$", placeholder_register), {}) / type.bytes();
  }

  Expr visit(const Load* op) override {
    if (op->name != shared_) return IRMutator::visit(op);
    ++shared_loads_;
    return Load::make(op->type, op->name, with_offset(op->index, op->type), {}, {}, op->predicate, {});
  }

  Stmt visit(const Store* op) override {
    if (op->name != shared_) return IRMutator::visit(op);
    return Store::make(op->name, mutate(op->value), with_offset(op->index, op->value.type()), {},
                       op->predicate, {});
  }

  std::string shared_;
  int loops_ = 0, shared_loads_ = 0;  ///< How many have been visited.
};

std::string with_shared_symbol(const std::string& entry) {
  const std::string patched = replace_all(entry, format("%$", placeholder_register), shared_symbol);
  if (patched == entry) {
    throw std::logic_error(format("PTX with shared memory does not read $", placeholder_register));
  }
  return format(".extern .shared .align 16 .b8 $[];\n$", shared_symbol, patched);
}

/// Halide tells LLVM that no two buffers overlap, so LLVM reads the inputs with `ld.global.nc`. That load is
/// undefined for memory that the launch writes, as it does when an operator works in place.
std::string with_coherent_loads(const std::string& text) {
  return replace_all(text, "ld.global.nc.", "ld.global.");
}

}  // namespace

// Halide takes longer to set up a module than to compile a program. So all the programs are compiled in one
// module, whose text is then split.
std::map<std::string, std::string> ptx_of(const std::vector<DeviceProgram>& programs) {
  const Target target(Target::OSUnknown, Target::ArchUnknown, 64,
                      {Target::CUDA, Target::CUDACapability70, Target::LargeBuffers, Target::StrictFloat});
  const auto generator = new_CodeGen_PTX_Dev(target);
  generator->init_module();
  std::set<std::string> with_shared_memory;
  for (const auto& [name, loop, arguments] : programs) {
    RewriteForPtx rewrite;
    const Stmt rewritten = rewrite.mutate(loop);
    check_no_markers(rewritten);
    if (rewrite.uses_shared_memory()) with_shared_memory.insert(name);
    generator->add_kernel(rewritten, name, arguments);
  }
  const std::string opening = ".visible .entry ";
  const std::vector<std::string> parts =
      split_string(with_coherent_loads(compact(generator->compile_to_src().data())), opening);
  if (parts.size() != programs.size() + 1) {
    throw std::logic_error("the PTX has not one entry for each program");
  }

  // The text starts with three lines of directives, followed by the helper functions that some entries call.
  const std::string directives = parts[0].substr(0, parts[0].find('\n', parts[0].find(".address_size")) + 1);
  std::map<std::string, std::string> modules;
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const bool needs_helpers =
        parts[i].find("__internal") != std::string::npos || parts[i].find("__cudart") != std::string::npos;
    const std::string name = parts[i].substr(0, parts[i].find('('));
    // LLVM prefixes each parameter with its entry's name, which would make up a sixth of the text.
    const std::string entry = opening + replace_all(parts[i], name + "_param_", "param_");
    modules[name] = (needs_helpers ? parts[0] : directives) +
                    (with_shared_memory.contains(name) ? with_shared_symbol(entry) : entry);
  }
  return modules;
}

}  // namespace raglan::gen

#include "generators/compiler/gpu/offload.h"

#include <array>
#include <stdexcept>

#include "generators/compiler/gpu/division.h"
#include "generators/compiler/gpu/registers.h"
#include "generators/compiler/gpu/scalarize.h"
#include "generators/compiler/passes/float16.h"
#include "generators/compiler/passes/pass.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr const char* ptx_marker = "raglan_ptx_of";
constexpr const char* opencl_marker = "raglan_opencl_c_of";

Expr launch() { return Variable::make(Handle(), launch_argument); }

class Grid : public IRVisitor {
 public:
  Expr blocks;
  std::array<Expr, 3> threads{1, 1, 1};
  Expr shared_bytes = 0;

 private:
  using IRVisitor::visit;

  void visit(const For* loop) override {
    if (loop->for_type == ForType::GPUBlock) {
      if (blocks.defined()) throw std::logic_error("a grid has two loops; use block_per_point");
      blocks = loop->extent;
    }
    for (int d = 0; d < 3; ++d) {
      if (loop->name.ends_with(gpu_thread_name(d))) threads[d] = loop->extent;
    }
    loop->body.accept(this);
  }

  void visit(const Allocate* allocation) override {
    if (allocation->memory_type == MemoryType::GPUShared) {
      shared_bytes = cast<int>(allocation->extents[0]) * allocation->type.bytes();
    }
    allocation->body.accept(this);
  }
};

bool has_barrier(const Stmt& part) {
  struct Find : IRVisitor {
    using IRVisitor::visit;
    void visit(const Call* call) override { found |= call->is_intrinsic(Call::gpu_thread_barrier); }
    bool found = false;
  } finder;
  part.accept(&finder);
  return finder.found;
}

/// Halide gives an assertion a thread and a barrier of its own, which remain after the assertion is dropped.
/// This removes them.
class DropIdleBarriers : public IRMutator {
  using IRMutator::visit;

  Stmt visit(const Block* block) override {
    const auto* guard = block->first.as<IfThenElse>();
    const auto* rest = block->rest.as<Block>();
    const auto* next = rest != nullptr ? rest->first.as<Evaluate>() : nullptr;
    const bool is_idle = guard != nullptr && is_no_op(guard->then_case) && is_no_op(guard->else_case) &&
                         next != nullptr &&
                         Call::as_intrinsic(next->value, {Call::gpu_thread_barrier}) != nullptr;
    return is_idle ? mutate(rest->rest) : IRMutator::visit(block);
  }
};

/// Makes a program do nothing if an earlier check has set the call's error flag. Barriers stay outside the
/// test, because PoCL miscompiles a conditional barrier.
class SkipIfErrorFlag : public IRMutator {
 public:
  using IRMutator::mutate;
  Stmt mutate(const Stmt& part) override {
    if (!part.defined()) return part;
    const auto* loop = part.as<For>();
    if (loop != nullptr && loop->name.ends_with(gpu_thread_name(0))) {
      const ScopedValue<bool> inside(is_in_thread_, true);
      const Expr flag = Load::make(Int(32), "error_flag", 0, {}, {}, const_true(), {});
      const Expr is_clear =
          Call::make(Int(32), Call::if_then_else, {Variable::make(Bool(), "given_error_flag"), flag, 0},
                     Call::PureIntrinsic) == 0;
      return For::make(loop->name, loop->min, loop->extent, loop->for_type, loop->partition_policy,
                       loop->device_api, LetStmt::make("has_no_error", is_clear, mutate(loop->body)));
    }
    if (!is_guarded(part)) return IRMutator::mutate(part);
    return IfThenElse::make(Variable::make(Bool(), "has_no_error"), part);
  }

 private:
  using IRMutator::visit;

  /// The statements between two barriers share one test.
  Stmt visit(const Block* block) override {
    std::vector<Stmt> run;
    Stmt rest = block;
    for (; block != nullptr && is_guarded(block->first); block = rest.as<Block>()) {
      run.push_back(block->first);
      rest = block->rest;
    }
    if (run.empty()) return IRMutator::visit(block);
    return Block::make(mutate(Block::make(run)), mutate(rest));
  }

  [[nodiscard]] bool is_guarded(const Stmt& part) const {
    return is_in_thread_ && part.as<Free>() == nullptr && !has_barrier(part);
  }

  bool is_in_thread_ = false;
};

Stmt with_error_flag_defined(const Stmt& launcher) {
  const Expr error_flag = Call::make(Handle(), "raglankernel_error_flag", {launch()}, Call::Extern);
  const Expr given_error_flag = reinterpret(UInt(64), Variable::make(Handle(), "error_flag")) != 0;
  return LetStmt::make("error_flag", error_flag,
                       LetStmt::make("given_error_flag", given_error_flag, launcher));
}

/// Each argument is passed in the low bytes of a 64-bit slot.
Expr slot_of(const DeviceArgument& argument) {
  if (argument.is_buffer) return reinterpret(UInt(64), Variable::make(Handle(), argument.name));
  const Expr value = Variable::make(argument.type, argument.name);
  return cast(UInt(64), value.type().is_float() ? reinterpret(UInt(value.type().bits()), value) : value);
}

class Offload : public IRMutator {
 public:
  Offload(std::string symbol, std::vector<DeviceProgram>& programs)
      : symbol_(std::move(symbol)), programs_(programs) {}

 private:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    if (loop->for_type != ForType::GPUBlock) {
      throw std::logic_error(format("$ is not on the GPU", loop->name));
    }
    Grid grid;
    loop->accept(&grid);
    Lets reciprocals;
    const Stmt guarded = SkipIfErrorFlag().mutate(DropIdleBarriers().mutate(loop));
    const Stmt body = shrink_register_arrays(scalarize(divide_by_reciprocals(guarded, reciprocals)));
    HostClosure closure;
    closure.include(body.as<For>()->body, loop->name);
    const DeviceProgram& program =
        programs_.emplace_back(format("$_$", symbol_, count_++), body, closure.arguments());

    std::string layout;
    std::vector<Expr> slots;
    for (const DeviceArgument& argument : program.arguments) {
      layout += argument.is_buffer ? 'p' : static_cast<char>('0' + argument.type.bytes());
      slots.push_back(slot_of(argument));
    }
    const auto text = [&](const char* marker) {
      return Call::make(type_of<const char*>(), marker, {program.name}, Call::Extern);
    };
    Stmt call = Evaluate::make(
        Call::make(Int(32), "raglankernel_launch",
                   {launch(), program.name, text(ptx_marker), text(opencl_marker), layout,
                    Call::make(Handle(), Call::make_struct, slots, Call::Intrinsic), grid.blocks,
                    grid.threads[0], grid.threads[1], grid.threads[2], grid.shared_bytes},
                   Call::Extern));
    for (const auto& [name, value] : reciprocals) call = LetStmt::make(name, value, call);
    return call;
  }

  /// A buffer's `host` field holds its address on the device, so a buffer is never copied and never dirty.
  Expr visit(const Call* call) override {
    if (call->name.starts_with("halide_copy_to_") || call->name.ends_with("_dirty")) return 0;
    if (call->name.starts_with("halide_")) throw std::logic_error(format("a GPU kernel calls $", call->name));
    return IRMutator::visit(call);
  }

  Expr visit(const Load* load) override { throw std::logic_error(format("the host reads $", load->name)); }
  Stmt visit(const Store* store) override {
    throw std::logic_error(format("the host writes $", store->name));
  }

  std::string symbol_;
  std::vector<DeviceProgram>& programs_;
  int count_ = 0;
};

class InsertCode : public IRMutator {
 public:
  explicit InsertCode(const DeviceCode& code) : code_(code) {}

 private:
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    if (call->name != ptx_marker && call->name != opencl_marker) return IRMutator::visit(call);
    return (call->name == ptx_marker ? code_.ptx : code_.opencl_c).at(call->args[0].as<StringImm>()->value);
  }

  const DeviceCode& code_;
};

}  // namespace

Stmt offload(const Stmt& lowered, const std::string& symbol, std::vector<DeviceProgram>& programs) {
  const std::size_t before = programs.size();
  const Stmt launcher = Offload(symbol, programs).mutate(lowered);
  if (programs.size() == before) throw std::logic_error(format("$ has no loop over GPU blocks", symbol));
  return with_error_flag_defined(emulate_float16(launcher));
}

Stmt with_code(const Stmt& launcher, const DeviceCode& code) {
  Stmt result = InsertCode(code).mutate(launcher);
  if (result.same_as(launcher)) throw std::logic_error("the launcher has no place for a program's text");
  check_no_markers(result);
  return result;
}

}  // namespace raglan::gen

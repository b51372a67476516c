#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <set>
#include <stdexcept>
#include <unordered_map>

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

std::string offset_of(const std::string& buffer) { return buffer + ".offset"; }

class RewriteForOpenCl : public IRMutator {
 public:
  explicit RewriteForOpenCl(std::set<std::string> buffers) : buffers_(std::move(buffers)) {}

 private:
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    const std::vector<Expr> arguments = mutate_with_changes(call->args).first;
    if (is_libm(call)) return through_float64(call, "", arguments);
    if (call->name == multiply_add_marker) return Call::make(call->type, "fma", arguments, Call::PureExtern);
    if (call->is_intrinsic(Call::count_leading_zeros)) {
      return Call::make(call->type, "clz", arguments, Call::PureExtern);
    }
    // Halide asks for no memory fence between reads and later writes, which an operator that works in place
    // needs in global memory too. In CUDA every barrier is a fence, but OpenCL must ask for one.
    if (call->is_intrinsic(Call::gpu_thread_barrier)) {
      using Fence = CodeGen_GPU_Dev::MemoryFenceType;
      return Call::make(call->type, call->name, {Fence::Shared | Fence::Device}, call->call_type);
    }
    return Call::make(call->type, call->name, arguments, call->call_type);
  }

  /// Writes a float as its bits. Halide would print a float64 with only the digits of a float32, and an
  /// infinity as a name that it then mangles.
  Expr visit(const FloatImm* number) override {
    return Reinterpret::make(number->type,
                             number->type.bits() == 32
                                 ? Expr(std::bit_cast<std::uint32_t>(static_cast<float>(number->value)))
                                 : Expr(std::bit_cast<std::uint64_t>(number->value)));
  }

  /// Halide mangles the lowest integer in the same way.
  Expr visit(const IntImm* number) override {
    if (!number->type.is_min(number->value)) return number;
    return Reinterpret::make(
        number->type, make_const(UInt(number->type.bits()), std::uint64_t{1} << (number->type.bits() - 1)));
  }

  /// It also mangles a variable that is bound to `true`.
  Stmt visit(const LetStmt* let) override {
    return is_const(let->value) ? mutate(substitute(let->name, let->value, let->body))
                                : IRMutator::visit(let);
  }

  Expr with_offset(const std::string& buffer, const Expr& index, const Type& type) {
    if (!buffers_.contains(buffer)) return mutate(index);
    const Expr offset = Variable::make(Int(64), offset_of(buffer)) / type.element_of().bytes();
    const auto* ramp = index.as<Ramp>();
    return ramp == nullptr ? mutate(index) + offset
                           : Ramp::make(mutate(ramp->base) + offset, make_one(Int(64)), ramp->lanes);
  }

  Expr visit(const Load* op) override {
    return Load::make(op->type, op->name, with_offset(op->name, op->index, op->type), {}, {}, op->predicate,
                      op->alignment);
  }

  Stmt visit(const Store* op) override {
    return Store::make(op->name, mutate(op->value), with_offset(op->name, op->index, op->value.type()), {},
                       op->predicate, op->alignment);
  }

  std::set<std::string> buffers_;
};

/// Renames Halide's temporaries, such as _3725, to T0, T1 and so on in base 36. Their names are a third of
/// the text.
std::string with_short_temporaries(const std::string& source) {
  const auto in_name = [](char c) { return c == '_' || std::isalnum(c) != 0; };
  std::unordered_map<std::string, std::size_t> numbers;
  std::string text;
  std::size_t copied = 0;
  for (std::size_t at = source.find('_', 1); at != std::string::npos; at = source.find('_', at + 1)) {
    const std::size_t end = source.find_first_not_of("0123456789", at + 1);
    if (end == at + 1 || in_name(source[at - 1]) || in_name(source.at(end))) continue;
    const std::size_t number = numbers.try_emplace(source.substr(at, end - at), numbers.size()).first->second;
    std::array<char, 16> name{'T'};
    std::to_chars(&name[1], &name.back(), number, 36);
    text.append(source, copied, at - copied).append(name.data());
    copied = end;
  }
  return text.append(source, copied);
}

std::string source_of(const DeviceProgram& program) {
  std::set<std::string> buffers;
  std::vector<DeviceArgument> arguments;
  for (const DeviceArgument& argument : program.arguments) {
    arguments.push_back(argument);
    if (!argument.is_buffer) continue;
    buffers.insert(argument.name);
    arguments.back().size = 0;  // Halide may put a buffer of known size in constant memory.
    arguments.emplace_back(offset_of(argument.name), false, MemoryType::Auto, Int(64), 0);
  }
  const auto generator = new_CodeGen_OpenCL_Dev(
      Target(Target::OSUnknown, Target::ArchUnknown, 64, {Target::OpenCL, Target::CLDoubles}));
  generator->init_module();
  const Stmt loop = RewriteForOpenCl(buffers).mutate(emulate_float16(program.loop));
  check_no_markers(loop);
  generator->add_kernel(loop, program.name, arguments);
  const std::string source = with_short_temporaries(compact(generator->compile_to_src().data()));
  std::string strict = replace_all(source, "FP_CONTRACT ON", "FP_CONTRACT OFF");
  if (strict == source) {
    throw std::logic_error(format("the OpenCL of $ has no FP_CONTRACT pragma to turn off", program.name));
  }
  return strict;
}

}  // namespace

std::map<std::string, std::string> opencl_c_of(const std::vector<DeviceProgram>& programs) {
  std::map<std::string, std::string> sources;
  for (const DeviceProgram& program : programs) sources[program.name] = source_of(program);
  return sources;
}

}  // namespace raglan::gen

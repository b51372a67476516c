#include <optional>
#include <ranges>
#include <unordered_map>

#include "tests/gpu/ptx/operations.h"
#include "tests/gpu/ptx/tokens.h"

namespace ptx {
namespace {

/// Registers start a launch with this value, which is a NaN and an illegal address. They are not reset
/// between blocks, or between threads that share them.
constexpr Bits undefined = 0x7ff7'dead'7fc0'7e01;

class Parser {
 public:
  explicit Parser(Module& module) : module_(module), tokens_(module.text) {
    for (const std::string name : {"%tid.", "%ntid.", "%ctaid.", "%nctaid."}) {
      for (const char axis : {'x', 'y', 'z'}) declare(name + axis);
    }
    always_ = new_slot(1);
  }

  void parse() try {
    for (const char* directive : {".version", ".target"}) {
      tokens_.expect(directive);
      tokens_.take();
    }
    tokens_.expect(".address_size");
    tokens_.expect("64");
    while (!tokens_.peek().empty()) parse_definition();
  } catch (const Fault& fault) {
    throw Fault(module_.describe(tokens_.line(), fault.what()));
  }

 private:
  /// A call is a few moves and a branch. The moves fill in these slots.
  struct Callee : Function {
    std::vector<Parameter> results;
    Slot return_address;
  };

  Slot new_slot(Bits value) {
    module_.initial_registers.push_back(value);
    return module_.initial_registers.size() - 1;
  }

  Slot declare(std::string_view name, Bits value = undefined) {
    return scopes_.back()[std::string(name)] = new_slot(value);
  }

  void parse_definition() {
    const std::string_view directive = tokens_.take();
    if (directive == ".extern") {
      tokens_.expect(".shared");
      declare_array(first_shared_address);
      module_.has_shared_memory = true;
    } else if (directive == ".const") {
      declare_constant();
    } else if (directive == ".visible") {
      tokens_.expect(".entry");
      parse_function(true);
    } else if (directive == ".func") {
      parse_function(false);
    } else {
      throw Fault("unknown directive");
    }
  }

  /// Takes `.align A .b8 name[N]`, and places the array at or after `address`. Returns the address of its
  /// end.
  Bits parse_array(Bits address) {
    tokens_.expect(".align");
    const Bits alignment = tokens_.take_number();
    address = (address + alignment - 1) / alignment * alignment;
    tokens_.expect(".b8");
    declare(tokens_.take(), address);
    tokens_.expect("[");
    const Bits size = tokens_.is_at_number() ? tokens_.take_number() : 0;
    tokens_.expect("]");
    return address + size;
  }

  Bits declare_array(Bits address) {
    const Bits end = parse_array(address);
    tokens_.expect(";");
    return end;
  }

  void declare_constant() {
    std::vector<std::byte>& memory = module_.constant_memory;
    const Bits end = parse_array(memory.size());
    memory.resize(module_.initial_registers.back());
    tokens_.expect("=");
    parse_list("{", "}", [&] { memory.push_back(static_cast<std::byte>(tokens_.take_number())); });
    tokens_.expect(";");
    memory.resize(end);
  }

  void parse_items(std::string_view closing, const auto& parse_item) {
    for (bool is_first = true; !tokens_.accept(closing); is_first = false) {
      if (!is_first) tokens_.expect(",");
      parse_item();
    }
  }

  void parse_list(std::string_view opening, std::string_view closing, const auto& parse_item) {
    tokens_.expect(opening);
    parse_items(closing, parse_item);
  }

  std::vector<Parameter> parse_parameters() {
    std::vector<Parameter> parameters;
    parse_list("(", ")", [&] {
      tokens_.expect(".param");
      const std::string type(tokens_.take());
      if (type == ".align") throw Fault("array parameters are not supported");
      const bool is_pointer = tokens_.accept(".ptr");
      if (tokens_.accept(".align")) tokens_.take_number();
      parameters.push_back({declare(tokens_.take()), std::stoi(type.substr(2)) / 8, is_pointer});
    });
    return parameters;
  }

  void parse_function(bool is_kernel) {
    scopes_.emplace_back();
    const std::vector<Parameter> results =
        tokens_.peek() == "(" ? parse_parameters() : std::vector<Parameter>();
    const std::string name(tokens_.take());
    const Function function{module_.code.size(), parse_parameters()};
    return_address_ = is_kernel ? std::nullopt : std::optional(new_slot(undefined));
    labels_.clear();
    tokens_.expect("{");
    parse_block();
    emit_return();
    for (const auto& [label, slot] : labels_) {
      if (module_.initial_registers[slot] == undefined) throw Fault("there is no label " + label);
    }
    scopes_.pop_back();
    if (return_address_) {
      callees_[name] = {function, results, *return_address_};
    } else {
      module_.kernels[name] = function;
    }
  }

  void parse_block() {
    scopes_.emplace_back();
    while (!tokens_.accept("}")) parse_statement();
    scopes_.pop_back();
  }

  void parse_statement() {
    const std::string_view word = tokens_.take();
    if (word == "{") {
      parse_block();
    } else if (word == ".reg" || word == ".param") {
      tokens_.take();
      parse_items(";", [&] { declare_registers(); });
    } else if (word == ".local") {
      module_.local_bytes = declare_array(module_.local_bytes);
    } else if (word == ".pragma") {
      parse_items(";", [&] { tokens_.take(); });
    } else if (word == "@") {
      const bool value = !tokens_.accept("!");
      const Slot guard = parse_value();
      const std::size_t first = module_.code.size();
      parse_instruction(std::string(tokens_.take()));
      for (Instruction& instruction : module_.code | std::views::drop(first)) {
        instruction.guard = guard;
        instruction.guard_value = value;
      }
    } else if (tokens_.accept(":")) {
      const Slot slot = label(word);
      module_.initial_registers[slot] = module_.code.size();
    } else {
      parse_instruction(std::string(word));
    }
  }

  /// `%r<3>` declares `%r0`, `%r1` and `%r2`.
  void declare_registers() {
    const std::string name(tokens_.take());
    if (!tokens_.accept("<")) {
      declare(name);
      return;
    }
    for (Bits i = 0, count = tokens_.take_number(); i < count; ++i) declare(name + std::to_string(i));
    tokens_.expect(">");
  }

  Slot label(std::string_view name) {
    const auto [found, is_new] = labels_.try_emplace(std::string(name));
    if (is_new) found->second = new_slot(undefined);
    return found->second;
  }

  Slot parse_value() {
    if (tokens_.is_at_number()) return new_slot(tokens_.take_number());
    const std::string name(tokens_.take());
    for (const auto& scope : std::views::reverse(scopes_)) {
      if (const auto found = scope.find(name); found != scope.end()) return found->second;
    }
    throw Fault(name + " is not declared");
  }

  void parse_instruction(std::string opcode) {
    if (opcode == "bra" || opcode == "bra.uni") {
      emit("bra", {label(tokens_.take())});
    } else if (opcode == "call" || opcode == "call.uni") {
      parse_call();
    } else if (opcode == "ret") {
      emit_return();
    } else {
      parse_operands(std::move(opcode));
      return;
    }
    tokens_.expect(";");
  }

  void parse_operands(std::string opcode) {
    std::vector<Slot> operands;
    Bits offset = 0;
    parse_items(";", [&] {
      if (tokens_.peek().starts_with("0d") && !opcode.ends_with("64")) {
        throw Fault("converting a constant is not supported");
      }
      if (tokens_.peek() == "{") {
        if (opcode.starts_with("mov.")) opcode += operands.empty() ? " unpack" : " pack";
        parse_list("{", "}", [&] { operands.push_back(parse_value()); });
      } else if (tokens_.accept("[")) {
        operands.push_back(parse_value());
        if (tokens_.accept("+")) offset = tokens_.take_number();
        tokens_.expect("]");
      } else {
        operands.push_back(parse_value());
      }
    });
    if (offset != 0 && opcode.find(".param.") != std::string::npos) {
      throw Fault("an offset into a parameter is not supported");
    }
    module_.has_barriers |= opcode.starts_with("bar");
    emit(opcode, operands, offset);
  }

  void parse_call() {
    const auto parse_values = [&] {
      std::vector<Slot> values;
      parse_list("(", ")", [&] { values.push_back(parse_value()); });
      return values;
    };
    const std::vector<Slot> results = parse_values();
    tokens_.expect(",");
    const auto found = callees_.find(std::string(tokens_.take()));
    if (found == callees_.end()) throw Fault("the function is recursive, or has not been defined yet");
    const Callee& callee = found->second;
    tokens_.expect(",");
    const std::vector<Slot> arguments = parse_values();

    for (std::size_t i = 0; i < arguments.size(); ++i) {
      emit("mov.b64", {callee.parameters.at(i).slot, arguments[i]});
    }
    emit("mov.b64", {callee.return_address, new_slot(module_.code.size() + 2)});
    emit("bra", {new_slot(callee.start)});
    for (std::size_t i = 0; i < results.size(); ++i) emit("mov.b64", {results[i], callee.results.at(i).slot});
  }

  void emit_return() {
    if (return_address_) {
      emit("bra", {*return_address_});
    } else {
      emit("exit", {});
    }
  }

  void emit(const std::string& opcode, const std::vector<Slot>& operands, Bits offset = 0) {
    const auto found = operations().find(opcode);
    if (found == operations().end()) throw Fault("unknown instruction");
    if (operands.size() != found->second.operands) throw Fault("wrong number of operands");
    module_.code.push_back(
        {.execute = found->second.execute, .guard = always_, .line = tokens_.line(), .offset = offset});
    std::ranges::copy(operands, module_.code.back().operands.begin());
  }

  Module& module_;
  Tokens tokens_;
  std::vector<std::unordered_map<std::string, Slot>> scopes_{1};
  std::map<std::string, Slot> labels_;
  std::map<std::string, Callee> callees_;
  std::optional<Slot> return_address_;  ///< A kernel has none.
  Slot always_ = 0;
};

}  // namespace

Module Module::parse(std::string text) {
  Module module{std::move(text)};
  Parser(module).parse();
  return module;
}

std::string Module::describe(int line, std::string_view problem) const {
  std::size_t start = 0;
  for (int i = 1; i < line; ++i) start = text.find('\n', start) + 1;
  return std::string(problem) + ", in line " + std::to_string(line) + ": " +
         text.substr(start, text.find('\n', start) - start);
}

}  // namespace ptx

#include "docgen/cpp_code.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "docgen/literal.h"
#include "generators/interface/emit/code.h"
#include "generators/interface/emit/signatures.h"

namespace raglan::docgen {
namespace {

using decl::AttrType;
using decl::Kind;
using decl::Op;
using gen::join;
using Texts = std::vector<std::string>;

std::string braced(const auto& items, const auto& text_of) {
  return "{" + gen::join(items, ", ", text_of) + "}";
}

std::string number(const std::string& word) {
  return word == "nan" ? "NAN" : word == "inf" ? "INFINITY" : word == "-inf" ? "-INFINITY" : word;
}

/// Returns the C++ literal for a number, a string, or nested lists of them.
std::string plain(const Node& node) {
  return node.kind == Node::Kind::list ? braced(node.items, plain) : number(node.word);
}

const gen::ReferenceEntry& entry_called(const Node& call) {
  const gen::ReferenceEntry* entry = gen::entry_named(call.word);
  if (entry == nullptr) throw std::invalid_argument("there is no operator or initializer " + call.word);
  return *entry;
}

class Writer {
 public:
  Writer(const Case& shown, const gen::ReferenceEntry& entry) {
    const Op& op = operator_of(entry);
    const auto given = arguments_of(shown.script.back(), op);
    const decl::Output& main = op.outputs[0];
    if (given.contains(main.name)) written_ = given.at(main.name)->word;
    for (const Node& node : std::span(shown.script).first(shown.script.size() - 1)) {
      variable(node, Kind::tensor, node.label);
    }

    const auto extra = std::ranges::find_if(op.outputs, [&](const decl::Output& output) {
      return output.optional && given.contains(output.name);
    });
    const gen::Signatures functions(op, extra != op.outputs.end() ? &*extra : nullptr);
    Texts results;
    std::ranges::transform(functions.outputs, std::back_inserter(results), &decl::Output::name);
    const Texts arguments = arguments_in(shown.script.back(), op);
    if (!written_.empty()) {
      results = {written_};
      lines.push_back(functions.name + "_into(" + written_ + ", " + join(arguments) + ").throw_if_error();");
    } else {
      const std::string target =
          results.size() == 1 ? functions.values + " " + results[0] : "auto [" + join(results) + "]";
      lines.push_back("const " + target + " = *" + functions.name + "(" + join(arguments) + ");");
    }
    lines.push_back(std::string("std::cout << ") + (entry.op.page.rounded ? "std::setprecision(4) << " : "") +
                    join(results, R"( << '\n' << )") + R"( << '\n';)");
    if (shown.role == Case::Role::example && op.page.picture != decl::Picture::none) {
      add_drawing(op, arguments, results[0]);
    }
  }

  Texts lines;

 private:
  void add_drawing(const Op& op, const Texts& arguments, const std::string& result) {
    const auto side = [](const std::string& first, const Texts& names) {
      if (names.empty()) return "{\"" + first + "\", " + first + "}";
      return "{Labels" + braced(names, gen::string_literal) + ", {" + join(names) + "}}";
    };
    const auto table = std::ranges::find(op.inputs, Kind::rank_table, &decl::Input::kind);
    lines.push_back("draw(decl::Picture(" + std::to_string(static_cast<int>(op.page.picture)) + "), " +
                    side(arguments[0], op.page.drawn_from) + ", " + side(result, op.page.drawn_to) +
                    (table == op.inputs.end() ? "" : ", " + arguments[table - op.inputs.begin()]) + ");");
  }

  /// Declares a variable and returns its name, which is `name` with underscores added until it is unique.
  std::string declare(const std::string& type, std::string name, const std::string& rest) {
    while (!variables_.insert(name).second) name += '_';
    lines.push_back((name == written_ ? "" : "const ") + type + " " + name + rest + ";");
    return name;
  }

  /// Returns the name of the variable that holds `node`, and declares the variable if it is new.
  std::string variable(const Node& node, Kind kind, const std::string& name) {
    if (node.kind == Node::Kind::word && variables_.contains(node.word)) return node.word;
    if (node.kind == Node::Kind::call && node.word != "sequences" && !dtype_named(node.word)) {
      const Op& op = entry_called(node).op;
      return declare(gen::value_type(op.outputs.at(0).kind), name,
                     " = *" + op.name + "(" + join(arguments_in(node, op)) + ")");
    }
    if (kind == Kind::tensor_list) {
      return declare("TensorList", name, braced(node.items, [&](const Node& item) {
                       return variable(item, Kind::tensor, item_name(name));
                     }));
    }
    return declare("Tensor", name, " = *" + made(Literal(node)));
  }

  std::string made(const Literal& tensor) {
    constexpr std::array types{"float",         "double",        "Float16",      "BFloat16", "std::int8_t",
                               "std::uint8_t",  "std::int32_t",  "std::int64_t", "bool",     "std::int16_t",
                               "std::uint16_t", "std::uint32_t", "std::uint64_t"};
    const std::string type = types.at(static_cast<std::size_t>(tensor.dtype));
    const auto elements = [&](const Texts& numbers) {
      return braced(numbers, [&](const std::string& word) {
        return type.ends_with("Float16") ? type + "(" + number(word) + ")" : number(word);
      });
    };
    const std::string shape = "{" + join(tensor.shape) + "}";
    if (tensor.as_sequences) {
      return "Tensor::from_sequences<" + type + ">(" + braced(tensor.numbers, elements) +
             (tensor.shape.empty() ? "" : ", " + shape) + ")";
    }
    std::string dense =
        "Tensor::from_values<" + type + ">(" + elements(tensor.numbers.at(0)) + ", " + shape + ")";
    if (tensor.lod == nullptr) return dense;
    return dense + "->with_lod(" +
           declare("Lod", "lod", " = *Lod::from_offsets(" + plain(*tensor.lod) + ")") + ")";
  }

  /// Returns the initializer's C++ type, and the braced list that sets its options.
  std::pair<std::string, std::string> initializer(const Node& call) {
    const gen::ReferenceEntry& entry = entry_called(call);
    if (entry.initializer == nullptr) throw std::invalid_argument(call.word + " is not an initializer");
    const auto given = arguments_of(call, entry.op);
    Texts fields;
    for (const decl::Attr& option : entry.op.attrs) {
      if (given.contains(option.name)) {
        fields.push_back("." + option.name + " = " + value(*given.at(option.name), option));
      }
    }
    return {"init::" + entry.initializer->type, "{" + join(fields) + "}"};
  }

  std::string value(const Node& node, const decl::Attr& attr) {
    const auto in_place = [&](const Node& call) {
      const auto [type, braces] = initializer(call);
      return type + braces;
    };
    switch (attr.type) {
      case AttrType::dtype:
      case AttrType::choice: return gen::attr_value(attr, node.word);
      case AttrType::initializer_list: return braced(node.items, in_place);
      case AttrType::initializer: {
        if (attr.name != "initializer" || node.items.empty()) return in_place(node);
        const auto [type, braces] = initializer(node);
        return declare(type, attr.name, braces);
      }
      case AttrType::named_tensors:
        return braced(node.items, [&](const Node& item) {
          return "{\"" + item.label + "\", " + variable(item, Kind::tensor, item.label) + "}";
        });
      case AttrType::constant_value: {
        if (node.kind != Node::Kind::list) {
          return node.kind == Node::Kind::call ? variable(node, Kind::tensor, attr.name) : plain(node);
        }
        const Literal lists(node);
        return "init::Numbers{{" + join(lists.shape) + "}, " + braced(lists.numbers[0], number) + "}";
      }
      default: return plain(node);
    }
  }

  /// Returns the arguments of `call` as C++, in the order of the function's parameters.
  Texts arguments_in(const Node& call, const Op& op) {
    const auto given = arguments_of(call, op);
    Texts arguments;
    std::map<std::string, std::string> by_name;
    for (const decl::Input& input : op.inputs) {
      if (!given.contains(input.name)) continue;
      (input.optional ? by_name[input.name] : arguments.emplace_back()) =
          variable(*given.at(input.name), input.kind, input.name);
    }
    for (const decl::Attr& attr : op.attrs) {
      if (!given.contains(attr.name)) continue;
      (attr.required() ? arguments.emplace_back() : by_name[attr.name]) = value(*given.at(attr.name), attr);
    }
    Texts options;
    for (const gen::Option& option : gen::options_of(op)) {
      const std::string name = std::visit([](const auto* argument) { return argument->name; }, option);
      if (by_name.contains(name)) options.push_back("." + name + " = " + by_name[name]);
    }
    if (!options.empty()) arguments.push_back("{" + join(options) + "}");
    return arguments;
  }

  std::set<std::string> variables_;
  std::string written_;  // The variable that the call writes into, if any.
};

}  // namespace

std::vector<std::string> cpp_code(const Case& shown, const gen::ReferenceEntry& entry) {
  return Writer(shown, entry).lines;
}

std::string wrapped(std::string statement) {
  constexpr std::size_t columns = 92;
  std::string text;
  while (statement.size() > columns) {
    // Break the first line after its first bracket, and later lines after the last of their outermost commas.
    std::size_t cut = text.empty() ? statement.find_first_of("({") : std::string::npos;
    int depth = 0;
    int least = 0;
    for (std::size_t at = 0; !text.empty() && at < columns; ++at) {
      const char c = statement[at];
      depth += c == '(' || c == '{' ? 1 : c == ')' || c == '}' ? -1 : 0;
      if (statement.compare(at, 2, ", ") == 0 && (cut == std::string::npos || depth <= least)) {
        cut = at;
        least = depth;
      }
    }
    if (cut == std::string::npos) break;
    text += statement.substr(0, cut + 1) + '\n';
    statement = "    " + statement.substr(statement.find_first_not_of(' ', cut + 1));
  }
  return text + statement;
}

}  // namespace raglan::docgen

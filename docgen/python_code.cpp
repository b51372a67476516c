#include "docgen/python_code.h"

#include <set>

#include "docgen/cpp_code.h"
#include "generators/interface/emit/code.h"

namespace raglan::docgen {
namespace {

using decl::AttrType;
using decl::Kind;
using decl::Op;
using gen::join;
using Texts = std::vector<std::string>;

/// Returns the Python literal for a number, a string, or nested lists of them.
std::string plain(const Node& node) {
  const std::string& word = node.word;
  if (node.kind == Node::Kind::list) return "[" + gen::join(node.items, ", ", plain) + "]";
  if (word == "nan" || word == "inf" || word == "-inf") return "float(\"" + word + "\")";
  return word == "true" ? "True" : word == "false" ? "False" : word;
}

std::string with_dtype(const std::string& arguments, const std::string& dtype) {
  return "(" + arguments + ", dtype=\"" + dtype + "\")";
}

std::string tensor_of(const Node& node) {
  if (node.kind != Node::Kind::call) return "raglan.Tensor" + with_dtype(plain(node), "float32");
  Texts lists;
  std::map<std::string, std::string> labelled{{"dtype", node.word == "sequences" ? "float32" : node.word}};
  for (const Node& item : node.items) {
    (item.label.empty() ? lists.emplace_back() : labelled[item.label]) = plain(item);
  }
  const std::string& dtype = labelled["dtype"];
  if (node.word == "sequences") {
    return "raglan.Tensor.from_sequences" + with_dtype("[" + join(lists) + "]", dtype);
  }
  const std::string values = labelled.contains("shape")
                                 ? "numpy.reshape(" + lists.at(0) + ", " + labelled["shape"] + ")"
                                 : lists.at(0);
  return "raglan.Tensor" +
         with_dtype(values + (labelled.contains("lod") ? ", lod=" + labelled["lod"] : ""), dtype);
}

class Writer {
 public:
  Writer(const Case& shown, const gen::ReferenceEntry& entry) {
    for (const Node& node : std::span(shown.script).first(shown.script.size() - 1)) {
      variable(node, Kind::tensor, node.label);
    }
    const Op& op = operator_of(entry);
    const auto given = arguments_of(shown.script.back(), op);
    Texts arguments = arguments_in(shown.script.back(), op);
    Texts results;
    for (const decl::Output& output : op.outputs) {
      if (given.contains(output.name)) arguments.push_back(output.name + "=" + plain(*given.at(output.name)));
      if (given.contains(output.name) || !output.optional) results.push_back(output.name);
    }
    const std::string call = "raglan." + op.name + "(" + join(arguments) + ")";
    const bool writes = given.contains(results[0]);
    if (writes) results = {given.at(results[0])->word};
    lines.push_back(writes ? call : join(results) + " = " + call);
    for (const std::string& result : results) {
      if (op.outputs[0].kind == Kind::tensor_list) {
        lines.push_back("for step, tensor in enumerate(" + result + "):\n    print(f\"{step}: {tensor}\")");
      } else {
        lines.push_back(entry.op.page.rounded ? "print(f\"{" + result + ":.4}\")" : "print(" + result + ")");
      }
    }
  }

  Texts lines;

 private:
  /// Assigns a new variable and returns its name, which is `name` with underscores added until it is unique.
  std::string assign(std::string name, const std::string& value) {
    while (!variables_.insert(name).second) name += '_';
    lines.push_back(name + " = " + value);
    return name;
  }

  std::string variable(const Node& node, Kind kind, const std::string& name) {
    if (node.kind == Node::Kind::word && variables_.contains(node.word)) return node.word;
    if (node.kind == Node::Kind::call && node.word != "sequences" && !dtype_named(node.word)) {
      return assign(name, "raglan." + node.word + "(" +
                              join(arguments_in(node, gen::entry_named(node.word)->op)) + ")");
    }
    if (kind != Kind::tensor_list) return assign(name, tensor_of(node));
    return assign(name, "[" + gen::join(node.items, ", ", [&](const Node& item) {
                          return variable(item, Kind::tensor, item_name(name));
                        }) + "]");
  }

  std::string initializer(const Node& call) {
    const gen::ReferenceEntry& entry = *gen::entry_named(call.word);
    return "raglan.init." + entry.initializer->type + "(" + join(arguments_in(call, entry.op, false)) + ")";
  }

  std::string value(const Node& node, const decl::Attr& attr) {
    switch (attr.type) {
      case AttrType::dtype:
      case AttrType::choice: return gen::string_literal(node.word);
      case AttrType::initializer_list:
        return "[" + gen::join(node.items, ", ", [&](const Node& item) { return initializer(item); }) + "]";
      case AttrType::initializer:
        return attr.name != "initializer" || node.items.empty() ? initializer(node)
                                                                : assign(attr.name, initializer(node));
      case AttrType::named_tensors:
        return "{" +
               gen::join(node.items, ", ",
                         [&](const Node& item) {
                           return "\"" + item.label + "\": " + variable(item, Kind::tensor, item.label);
                         }) +
               "}";
      default: return node.kind == Node::Kind::call ? variable(node, Kind::tensor, attr.name) : plain(node);
    }
  }

  Texts arguments_in(const Node& call, const Op& op, bool by_position = true) {
    const auto given = arguments_of(call, op);
    Texts arguments;
    Texts keywords;
    const auto add = [&](const std::string& name, bool required, const std::string& text) {
      required&& by_position ? arguments.push_back(text) : keywords.push_back(name + "=" + text);
    };
    for (const decl::Input& input : op.inputs) {
      if (given.contains(input.name)) {
        add(input.name, !input.optional, variable(*given.at(input.name), input.kind, input.name));
      }
    }
    for (const decl::Attr& attr : op.attrs) {
      if (given.contains(attr.name)) add(attr.name, attr.required(), value(*given.at(attr.name), attr));
    }
    arguments.insert(arguments.end(), keywords.begin(), keywords.end());
    return arguments;
  }

  std::set<std::string> variables_;
};

}  // namespace

std::string python_code(const Case& shown, const gen::ReferenceEntry& entry) {
  std::string code;
  for (const std::string& line : Writer(shown, entry).lines) code += wrapped(line) + '\n';
  return code;
}

}  // namespace raglan::docgen

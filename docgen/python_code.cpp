#include "docgen/python_code.h"

#include <algorithm>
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

/// A number, a text, or nested lists of them.
std::string plain(const Term& term) {
  const std::string& word = term.word;
  if (term.kind == Term::Kind::list) return "[" + gen::join(term.items, ", ", plain) + "]";
  if (word == "nan" || word == "inf" || word == "-inf") return "float(\"" + word + "\")";
  return word == "true" ? "True" : word == "false" ? "False" : word;
}

std::string with_dtype(const std::string& arguments, const std::string& dtype) {
  return "(" + arguments + ", dtype=\"" + dtype + "\")";
}

std::string tensor_of(const Term& term) {
  if (term.kind != Term::Kind::call) return "raglan.Tensor" + with_dtype(plain(term), "float32");
  Texts lists;
  std::map<std::string, std::string> labelled{{"dtype", term.word == "sequences" ? "float32" : term.word}};
  for (const Term& item : term.items) {
    (item.label.empty() ? lists.emplace_back() : labelled[item.label]) = plain(item);
  }
  const std::string& dtype = labelled["dtype"];
  if (term.word == "sequences") {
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
    for (const Term& term : std::span(shown.script).first(shown.script.size() - 1)) {
      variable(term, Kind::tensor, term.label);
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
  /// Sets a variable of that `name`, or of the like if that is taken.
  std::string assign(std::string name, const std::string& value) {
    while (!variables_.insert(name).second) name += '_';
    lines.push_back(name + " = " + value);
    return name;
  }

  std::string variable(const Term& term, Kind kind, const std::string& name) {
    if (term.kind == Term::Kind::word && variables_.contains(term.word)) return term.word;
    if (term.kind == Term::Kind::call && term.word != "sequences" && !dtype_named(term.word)) {
      return assign(name, "raglan." + term.word + "(" +
                              join(arguments_in(term, gen::entry_named(term.word)->op)) + ")");
    }
    if (kind != Kind::tensor_list) return assign(name, tensor_of(term));
    return assign(name, "[" + gen::join(term.items, ", ", [&](const Term& item) {
                          return variable(item, Kind::tensor, item_name(name));
                        }) + "]");
  }

  std::string initializer(const Term& call) {
    const gen::ReferenceEntry& entry = *gen::entry_named(call.word);
    return "raglan.init." + entry.initializer->type + "(" + join(arguments_in(call, entry.op, false)) + ")";
  }

  std::string value(const Term& term, const decl::Attr& attr) {
    switch (attr.type) {
      case AttrType::dtype:
      case AttrType::choice: return gen::string_literal(term.word);
      case AttrType::initializer_list:
        return "[" + gen::join(term.items, ", ", [&](const Term& item) { return initializer(item); }) + "]";
      case AttrType::initializer:
        return attr.name != "initializer" || term.items.empty() ? initializer(term)
                                                                : assign(attr.name, initializer(term));
      case AttrType::named_tensors:
        return "{" +
               gen::join(term.items, ", ",
                         [&](const Term& item) {
                           return "\"" + item.label + "\": " + variable(item, Kind::tensor, item.label);
                         }) +
               "}";
      default: return term.kind == Term::Kind::call ? variable(term, Kind::tensor, attr.name) : plain(term);
    }
  }

  Texts arguments_in(const Term& call, const Op& op, bool by_position = true) {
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

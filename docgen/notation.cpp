#include "docgen/notation.h"

#include <algorithm>
#include <stdexcept>

#include "generators/interface/text/text.h"

namespace raglan::docgen {
namespace {

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  Script script() {
    Script nodes{node()};
    while (skip(';')) nodes.push_back(node());
    if (!rest_.empty() || nodes.back().kind != Node::Kind::call) fail("a call at the end");
    return nodes;
  }

 private:
  Node node() {
    if (skip('[')) return {.kind = Node::Kind::list, .items = items(']')};
    const std::string first = word();
    if (skip('(')) return {.kind = Node::Kind::call, .word = first, .items = items(')')};
    if (!skip('=')) return {.word = first};
    Node value = node();
    value.label = first;
    return value;
  }

  std::vector<Node> items(char closer) {
    std::vector<Node> nodes;
    while (!skip(closer)) {
      if (!nodes.empty() && !skip(',')) fail(std::string("a comma or ") + closer);
      nodes.push_back(node());
    }
    return nodes;
  }

  std::string word() {
    const std::size_t size =
        rest_.starts_with('"') ? rest_.find('"', 1) + 1 : rest_.find_first_of(" ,;=()[]");
    const std::string taken(rest_.substr(0, size));
    if (taken.empty()) fail("a value");
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool skip(char c) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[noreturn]] void fail(const std::string& expected) const {
    throw std::invalid_argument("expected " + expected + " before \"" + std::string(rest_) + '"');
  }

  std::string_view rest_;
};

std::string nodes_text(const std::vector<Node>& nodes, const std::string& separator,
                       const std::string& equals) {
  std::vector<std::string> texts;
  for (const Node& node : nodes) {
    const std::string items = nodes_text(node.items, ", ", "=");
    texts.push_back((node.label.empty() ? "" : node.label + equals) + node.word);
    if (node.kind != Node::Kind::word) {
      texts.back() += node.kind == Node::Kind::list ? "[" + items + "]" : "(" + items + ")";
    }
  }
  return gen::join(texts, separator);
}

}  // namespace

Script parse(std::string_view text) { return Parser(text).script(); }

std::string to_text(const Script& script) { return nodes_text(script, "; ", " = "); }

template <class Call>
std::map<std::string, Call*> arguments_of(Call& call, const decl::Op& op) {
  std::vector<std::string> required;
  std::vector<std::string> optional;
  for (const decl::Input& input : op.inputs) (input.optional ? optional : required).push_back(input.name);
  for (const decl::Attr& attr : op.attrs) (attr.required() ? required : optional).push_back(attr.name);
  for (const decl::Output& output : op.outputs) optional.push_back(output.name);

  std::map<std::string, Call*> arguments;
  for (Call& item : call.items) {
    const bool has_place = item.label.empty() && arguments.size() < required.size();
    const std::string name = has_place ? required[arguments.size()] : item.label;
    if (std::ranges::count(required, name) + std::ranges::count(optional, name) == 0 ||
        !arguments.emplace(name, &item).second) {
      throw std::invalid_argument(op.name + " does not take the argument " + to_text({item}));
    }
  }
  for (const std::string& name : required) {
    if (!arguments.contains(name)) throw std::invalid_argument(op.name + " needs the argument " + name);
  }
  return arguments;
}

template std::map<std::string, Node*> arguments_of(Node&, const decl::Op&);
template std::map<std::string, const Node*> arguments_of(const Node&, const decl::Op&);

}  // namespace raglan::docgen

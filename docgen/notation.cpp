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
    Script terms{term()};
    while (skip(';')) terms.push_back(term());
    if (!rest_.empty() || terms.back().kind != Term::Kind::call) fail("a call at the end");
    return terms;
  }

 private:
  Term term() {
    if (skip('[')) return {.kind = Term::Kind::list, .items = items(']')};
    const std::string first = word();
    if (skip('(')) return {.kind = Term::Kind::call, .word = first, .items = items(')')};
    if (!skip('=')) return {.word = first};
    Term value = term();
    value.label = first;
    return value;
  }

  std::vector<Term> items(char closer) {
    std::vector<Term> terms;
    while (!skip(closer)) {
      if (!terms.empty() && !skip(',')) fail(std::string("a comma or ") + closer);
      terms.push_back(term());
    }
    return terms;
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

std::string terms_text(const std::vector<Term>& terms, const std::string& separator,
                       const std::string& equals) {
  std::vector<std::string> texts;
  for (const Term& term : terms) {
    const std::string items = terms_text(term.items, ", ", "=");
    texts.push_back((term.label.empty() ? "" : term.label + equals) + term.word);
    if (term.kind != Term::Kind::word) {
      texts.back() += term.kind == Term::Kind::list ? "[" + items + "]" : "(" + items + ")";
    }
  }
  return gen::join(texts, separator);
}

}  // namespace

Script parse(std::string_view text) { return Parser(text).script(); }

std::string to_text(const Script& script) { return terms_text(script, "; ", " = "); }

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
      throw std::invalid_argument(op.name + " has no place for the argument " + to_text({item}));
    }
  }
  for (const std::string& name : required) {
    if (!arguments.contains(name)) throw std::invalid_argument(op.name + " needs the argument " + name);
  }
  return arguments;
}

template std::map<std::string, Term*> arguments_of(Term&, const decl::Op&);
template std::map<std::string, const Term*> arguments_of(const Term&, const decl::Op&);

}  // namespace raglan::docgen

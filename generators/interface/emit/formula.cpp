#include "generators/interface/emit/formula.h"

#include <map>
#include <regex>
#include <stdexcept>

#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

const std::map<std::string, std::string> symbols{
    {"cdot", "*"},        {"in", "in"},    {"lceil", "ceil("}, {"le", "<="},     {"left", ""},
    {"lfloor", "floor("}, {"ln", "ln"},    {"max", "max"},     {"mid", "given"}, {"min", "min"},
    {"quad", ""},         {"rceil", ")"},  {"rfloor", ")"},    {"right", ""},    {"sim", "~"},
    {"sum", "sum"},       {"tanh", "tanh"}};

class PlainReader {
 public:
  explicit PlainReader(std::string_view formula) : formula_(formula), rest_(formula) {}

  std::string whole() {
    std::string text;
    while (!rest_.empty()) text += next();
    return text;
  }

 private:
  std::string next() {
    const char c = take(1)[0];
    switch (c) {
      case '`': {
        const std::string name = take(rest_.find('`'));
        take(1);
        return name;
      }
      case '\\': return command();
      case '_': return "[" + group() + "]";
      case '^': return "^" + operand();
      case '{':
      case '}':
      case '#':
      case '$':
      case '%':
      case '&': fail(std::string("a stray ") + c);
      default: return {c};
    }
  }

  std::string command() {
    const std::string name =
        take(std::min(rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz"), rest_.size()));
    if (name == "text") return group();
    if (name == "sqrt") return "sqrt(" + group() + ")";
    if (name == "frac") {
      const std::string above = operand();
      return above + " / " + operand();
    }
    if (!symbols.contains(name)) fail("the unknown command \\" + name);
    return symbols.at(name);
  }

  std::string group() {
    if (take(1) != "{") fail("an operand without braces");
    std::string text;
    while (!rest_.starts_with('}')) text += next();
    take(1);
    return text;
  }

  std::string operand() {
    const std::string text = group();
    return std::regex_match(text, std::regex(R"(\w+|sqrt\([^()]*\))")) ? text : "(" + text + ")";
  }

  std::string take(std::size_t count) {
    if (count > rest_.size()) fail("an open brace or backtick");
    const std::string taken(rest_.substr(0, count));
    rest_.remove_prefix(count);
    return taken;
  }

  [[noreturn]] void fail(const std::string& problem) const {
    throw std::invalid_argument("the formula " + std::string(formula_) + " has " + problem);
  }

  std::string_view formula_, rest_;
};

}  // namespace

std::string plain_formula(std::string_view formula) {
  const std::regex needless_space(R"((\() +| +([ )]))");
  return std::regex_replace(PlainReader(formula).whole(), needless_space, "$1$2");
}

std::string latex_formula(std::string_view formula) {
  const std::vector<std::string> parts = split(formula, '`');
  std::string latex;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    latex += i % 2 == 0 ? parts[i] : "\\mathtt{" + join(split(parts[i], '_'), "\\_") + "}";
  }
  return latex;
}

}  // namespace raglan::gen

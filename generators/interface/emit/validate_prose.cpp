// Fails the build if a declaration's prose is missing, or is likely to be out of date.
#include <regex>
#include <set>
#include <stdexcept>

#include "generators/interface/emit/code.h"
#include "generators/interface/emit/emit.h"
#include "generators/interface/emit/formula.h"

namespace raglan::gen {
namespace {

using namespace decl;
using Names = std::set<std::string>;

/// Returns the names that the entry's prose may use: its own, and every dtype, operator and initializer. An
/// operator whose name is also an attribute somewhere, such as `scale`, is left out, because it would hide a
/// stale reference to a renamed attribute.
Names names_for(const ReferenceEntry& entry) {
  static const Names shared = [] {
    Names names{"init"};
    for (const DType dtype : all_dtypes) names.emplace(raglan::name_of(dtype));
    for (const ReferenceEntry& other : all_entries()) {
      names.insert(other.op.name);
      if (other.initializer != nullptr) names.insert(other.initializer->type);
    }
    for (const ReferenceEntry& other : all_entries()) {
      for (const Attr& attr : other.op.attrs) {
        if (entry_named(attr.name) != nullptr) names.erase(attr.name);
      }
    }
    return names;
  }();
  Names names = names_in(entry);
  names.insert(shared.begin(), shared.end());
  return names;
}

class ProseCheck {
 public:
  explicit ProseCheck(const ReferenceEntry& entry) : subject_(entry.op.name), names_(names_for(entry)) {}

  void require(bool holds, const std::string& problem) const {
    if (!holds) throw std::invalid_argument(subject_ + ": " + problem);
  }

  /// Checks that each name exists. A name is a word in backticks, or a word with an underscore. Text in
  /// double quotes is skipped.
  void check_names(const std::string& place, const std::string& text, bool is_formula = false) const {
    static const std::regex quoted(R"("[^"]*")");
    static const std::regex word(R"(\b[A-Za-z_]\w*)");
    const std::vector<std::string> parts = split(std::regex_replace(text, quoted, ""), '`');
    require(parts.size() % 2 == 1, place + " has an open backtick");
    for (std::size_t i = 0; i < parts.size(); ++i) {
      for (std::sregex_iterator at(parts[i].begin(), parts[i].end(), word), end; at != end; ++at) {
        const std::string name = at->str();
        const bool is_name = i % 2 == 1 || (!is_formula && name.find('_') != std::string::npos);
        require(!is_name || names_.contains(name), place + " names " + name + ", which does not exist");
      }
    }
  }

  /// Checks required text. It must not state a rank or a default, which belong in the declaration's fields.
  void check_text(const std::string& place, const std::string& text) const {
    static const std::string number = R"((\d|\b(two|three|four|five|six|seven|eight|nine)\b))";
    static const std::regex limit(
        R"(\branks?\b(?! table)[^.;]*)" + number + "|" + number + R"([- ]?(D\b|dim)|\bdefaults?\b)",
        std::regex::icase);
    require(text.find_first_not_of(' ') != std::string::npos, place + " has no text");
    require(!std::regex_search(text, limit), place + " states a rank or a default; declare it instead");
    check_names(place, text);
  }

 private:
  std::string subject_;
  Names names_;
};

}  // namespace

void validate_prose(const ReferenceEntry& entry) {
  const Op& op = entry.op;
  const Page& page = op.page;
  const ProseCheck check(entry);
  check.check_text("the summary", op.summary);
  check.check_text("the rule", op.rule);
  check.check_names("the gradient", op.gradient.rule + " " + op.gradient.none);
  check.check_names("the formula", op.formula, true);
  plain_formula(op.formula);
  for (const Input& input : op.inputs) check.check_text(input.name, input.doc);
  for (const Attr& attr : op.attrs) check.check_text(attr.name, attr.doc);
  for (const Output& output : op.outputs) {
    check.check_text(output.name, output.doc);
    check.check_names(output.name, output.lod.text);
  }

  check.require(!page.examples.empty(), "it has no example");
  check.require(!page.edge_cases.empty(), "it has no edge case");
  for (const auto* list : {&page.examples, &page.edge_cases, &page.refusals}) {
    for (const Example& example : *list) {
      check.require(!example.title.empty(), example.call + " has no title");
      check.check_names("\"" + example.title + "\"", example.title + " " + example.note);
    }
  }
  for (const Peer* peer : {&page.paddle, &page.mxnet, &page.pytorch, &page.onnx}) {
    check.check_names("the note on " + peer->name, peer->difference);
  }
}

}  // namespace raglan::gen

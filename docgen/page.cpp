// Writes the reference page of an operator or an initializer. All pages have the same outline.
#include <regex>

#include "docgen/cpp_code.h"
#include "docgen/python_code.h"
#include "docgen/reference.h"
#include "docgen/within.h"
#include "generators/interface/emit/describe.h"
#include "generators/interface/emit/emit.h"
#include "generators/interface/emit/formula.h"
#include "generators/interface/emit/gradient.h"
#include "generators/interface/emit/signatures.h"

namespace raglan::docgen {
namespace {

/// Formats printed tensors for a table cell, with one line for each tensor's spec and one for its values.
std::string printed_in_cell(const std::string& printed) {
  static const std::regex next_row(",\n *");
  std::vector<std::string> lines = gen::split(std::regex_replace(printed, next_row, ", "), '\n');
  lines.pop_back();
  std::ranges::transform(lines, lines.begin(), code_span);
  return gen::join(lines, "<br>");
}

/// Breaks the lines of C++ declarations anew, for the width of a page.
std::string rewrapped(const std::string& declarations) {
  static const std::regex continuation("(,?)\n {4}");
  const std::string joined = std::regex_replace(declarations, continuation, "$1");
  return gen::join(gen::split(std::regex_replace(joined, std::regex(",(?! )"), ", "), '\n'), "\n",
                   [](const std::string& line) { return wrapped(line); });
}

class PageWriter {
 public:
  PageWriter(const gen::ReferenceEntry& entry, Files& files)
      : entry_(entry),
        op_(entry.op),
        cases_(cases_of(entry)),
        own_names_(gen::names_in(entry)),
        files_(files) {}

  std::string text() {
    const bool is_operator = entry_.initializer == nullptr;
    std::string page =
        page_heading(op_.name) + paragraph(op_.summary) + (is_operator ? functions() : initializer_struct());
    page += "## Rule\n\n" + (op_.formula.empty() ? "" : fenced("math", gen::latex_formula(op_.formula))) +
            paragraph(op_.rule);
    page += is_operator ? background() : paragraph(gen::describe(*entry_.initializer));
    page += arguments("Inputs", op_.inputs) + arguments(is_operator ? "Attributes" : "Options", op_.attrs) +
            arguments("Outputs", op_.outputs);
    page += gradient();
    page += examples();
    page += edge_cases() + in_c() + peers();
    page.pop_back();
    return page;
  }

 private:
  /// Converts `text` to Markdown, in which the names of other operators are links.
  [[nodiscard]] std::string linked(const std::string& text) const {
    return prose(text, [&](std::string_view code) {
      const std::string name(code);
      const bool is_other =
          gen::entry_named(name) != nullptr && name != op_.name && !own_names_.contains(name);
      return is_other ? link_to(name) : code_span(name);
    });
  }

  [[nodiscard]] std::string paragraph(const std::string& text) const {
    return text.empty() ? "" : linked(text) + "\n\n";
  }

  [[nodiscard]] std::string in_python() const {
    const std::string module = entry_.initializer == nullptr ? "raglan." : "raglan.init.";
    return "In [Python](../python.md): " + code_span(module + gen::python_synopsis(entry_)) + "\n\n";
  }

  [[nodiscard]] std::string in_c() const {
    return "## In C\n\n" + fenced("c", gen::c_synopsis(entry_)) +
           "[The C interface](../c.md) describes the conventions.\n\n";
  }

  [[nodiscard]] std::string functions() const {
    gen::Code code;
    if (gen::has_options(op_)) gen::add_options(code, op_, false);
    for (const gen::Signatures& functions : gen::signatures_of(op_)) {
      if (functions.outputs.size() > 1 && gen::is_first_of_its_name(functions)) {
        gen::add_outputs(code, functions);
      }
      code.line("$;\n", functions.allocating(true));
    }
    return fenced("cpp", rewrapped(code.text())) + in_python() + "In C++ and C, " +
           code_span(op_.name + "_into") + " writes into an output that you give, and " +
           code_span(op_.name + "_spec") +
           " only describes the result. See [the three forms](../getting-started.md#the-three-forms).\n\n" +
           (op_.page.prepared_as.empty()
                ? ""
                : "This operator packs its weights in every call. [" + code_span(op_.page.prepared_as) +
                      "](../layers.md) packs them only once.\n\n");
  }

  [[nodiscard]] std::string initializer_struct() const {
    return fenced("cpp", gen::struct_of(*entry_.initializer)) + in_python() + "Pass this initializer to " +
           link_to("initialize") + ". " +
           (entry_.initializer->reads_name ? "The initializer reads that call's `name` itself, ahead of"
                                           : "If that call has a `name`, the initializer is subject to") +
           " [the suffix rule](../initializers.md#the-suffix-rule).\n\n";
  }

  [[nodiscard]] std::string arguments(const std::string& title, const auto& all) const {
    if (all.empty()) return "";
    std::vector<Row> rows;
    for (const auto& argument : all) {
      const gen::Facts facts = gen::facts_of(argument);
      rows.push_back({code_span(argument.name), prose(facts.type), prose(facts.shape), prose(facts.lod),
                      prose(facts.default_value), linked(gen::meaning_of(argument))});
    }
    return "## " + title + "\n\n" + table({"Name", "Type", "Shape", "LoD", "Default", "Meaning"}, rows);
  }

  [[nodiscard]] std::string gradient() const {
    const std::string rule = gen::describe_gradient(op_);
    if (rule.empty()) return "";
    std::string text = "## Gradient\n\n" + paragraph(rule);
    if (!op_.gradient.exists()) return text;
    gen::Code code;
    gen::add_gradient_declarations(code, op_, false);
    return text + fenced("cpp", rewrapped(code.text())) +
           "[Training](../training.md) describes these functions, and " +
           code_span("raglan.torch." + op_.name) + ".\n\n";
  }

  std::string examples() {
    std::string text = "## Examples\n\n";
    for (const Case& shown : cases_) {
      if (shown.role != Case::Role::example) continue;
      text += "### " + prose(shown.title) + "\n\n" + paragraph(shown.note);
      text += within(op_.name + ": " + shown.title, [&] {
        return shown_snippet(shown.id, shown.title, reference_path(op_.name), files_,
                             python_code(shown, entry_));
      });
    }
    return text;
  }

  [[nodiscard]] std::string result_of(const Case& shown) const {
    const SnippetResult outcome = run_snippet(shown.id);
    if (shown.role == Case::Role::edge_case) {
      if (!outcome.refusal.empty()) throw std::invalid_argument("it was refused: " + outcome.refusal);
      return printed_in_cell(outcome.printed);
    }
    const std::string& name = operator_of(entry_).name;
    if (!outcome.refusal.starts_with(name + ": ")) {
      throw std::invalid_argument(name + " did not refuse it. " + outcome.refusal);
    }
    return "**Refused.** " + escaped(outcome.refusal);
  }

  [[nodiscard]] std::string on_aliasing() const {
    if (op_.inputs.empty() || op_.inputs[0].optional || op_.inputs[0].kind == decl::Kind::rank_table) {
      return "";
    }
    const bool may_be_input = std::ranges::any_of(
        op_.outputs, [](const decl::Output& output) { return !output.in_place_of.empty(); });
    if (may_be_input || op_.outputs[0].kind == decl::Kind::rank_table) return "";
    return op_.form == decl::Form::derived
               ? "The `_into` form copies, so its output may not overlap an input. "
               : "No output may overlap an input, so the operator does not work in place. ";
  }

  /// Returns a link to the page of the manual that explains the operator's terms, if it needs one.
  [[nodiscard]] std::string background() const {
    const bool is_ragged = std::ranges::any_of(op_.inputs, [](const decl::Input& input) {
      return input.needs_lod || input.kind == decl::Kind::rank_table;
    });
    if (is_ragged) return "[Ragged batches](../lod.md) explains sequences, entries and items.\n\n";
    return op_.rule.find("broadcast") == std::string::npos
               ? ""
               : "[Broadcasting](../broadcasting.md) explains how shapes are aligned.\n\n";
  }

  [[nodiscard]] std::string edge_cases() const {
    std::vector<Row> rows;
    for (const Case& shown : cases_) {
      if (shown.role == Case::Role::example) continue;
      rows.push_back({prose(shown.title), code_span(to_text(shown.script)),
                      within(op_.name + ": " + shown.title, [&] { return result_of(shown); })});
    }
    return "## Edge cases\n\n" + table({"Case", "Call", "Result"}, rows) + on_aliasing() +
           "The calls are in [shorthand](index.md#shorthand). For other cases, see [the "
           "contract](../contract.md).\n\n";
  }

  [[nodiscard]] std::string peers() const {
    std::vector<Row> rows;
    for (const Library& library : libraries) {
      const decl::Peer& peer = op_.page.*library.peer;
      rows.push_back(
          {library.name, peer.name.empty() ? "none" : code_span(peer.name), linked(peer.difference)});
    }
    return "## In other libraries\n\n" + table({"Library", "Name", "How it differs"}, rows);
  }

  const gen::ReferenceEntry& entry_;
  const decl::Op& op_;
  std::vector<Case> cases_;
  std::set<std::string> own_names_;
  Files& files_;
};

}  // namespace

void add_page(const gen::ReferenceEntry& entry, Files& files) {
  files[reference_path(entry.op.name)] = PageWriter(entry, files).text();
}

}  // namespace raglan::docgen

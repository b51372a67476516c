#include "generators/ops/init/initializers.h"

#include <algorithm>

#include "generators/interface/emit/code.h"
#include "generators/interface/emit/describe.h"
#include "generators/interface/emit/emit.h"

namespace raglan::gen {
namespace {

std::string string_list(const std::vector<std::string>& words) {
  std::vector<std::string> literals(words.size());
  std::ranges::transform(words, literals.begin(), string_literal);
  return "std::to_array<std::string_view>({" + join(literals) + "})";
}

std::string limits_of(const decl::Attr& option) {
  constexpr std::array ranges{"any", "finite", "non_negative", "positive"};
  const std::string text = "Option{" + string_literal(option.name) + ", " +
                           (option.required() ? "true" : "false") +
                           ", Range::" + ranges.at(static_cast<int>(option.range));
  return text + (option.minimum ? ", " + std::to_string(*option.minimum) : "") + "}";
}

void add_description(Code& code, const decl::Initializer& initializer) {
  std::vector<std::string> names = initializer.aliases;
  names.insert(names.begin(), name_of(initializer));
  code.line("template <>\nstruct Declared<$> {", initializer.type);
  code.line("  static constexpr auto names = $;", string_list(names));
  code.line("  static constexpr int min_rank = $, max_rank = $;", std::to_string(initializer.ranks.min),
            std::to_string(initializer.ranks.max));
  code.line("  static constexpr bool floats_only = $;", initializer.floats_only ? "true" : "false");
  code.line("  static constexpr bool reads_name = $;", initializer.reads_name ? "true" : "false");
  code.line(
      "  static void for_each_option([[maybe_unused]] auto& value, [[maybe_unused]] const auto& visit) {");
  for (const decl::Attr& option : initializer.options) {
    code.line("    visit($, value.$);", limits_of(option), option.name);
  }
  code.line("  }\n};\n");
}

}  // namespace

std::string initializers_header() {
  Code code =
      header_file().line("#include <raglan/choices.h>\n#include <raglan/initializer.h>\n\n#include <map>\n");
  code.line("namespace raglan::init {\n");
  for (const decl::Initializer& initializer : decl::initializers) {
    add_rule(code, "/// ", entry_of(initializer).op);
    code.line("struct RAGLAN_API $ {", initializer.type);
    for (const decl::Attr& option : initializer.options) {
      code.paragraph("  /// ", option.doc).line("  $", field_of(option));
    }
    code.line("\n  static const Kind kind;\n};\n");
  }
  return code.line("}  // namespace raglan::init").text();
}

std::string initializers_host_header() {
  Code code =
      header_file().line("#include <raglan/initializers.h>\n\n#include \"runtime/init/declared.h\"\n");
  code.line("namespace raglan::init {\n");
  std::vector<std::string> types;
  for (const decl::Initializer& initializer : decl::initializers) {
    add_description(code, initializer);
    types.push_back(initializer.type);
  }
  for (const auto& [type, choices] : choices_of({})) {
    code.line("constexpr auto names_of($ /*any*/) { return $; }", type, string_list(choices->values));
  }
  code.line("\nusing AllDeclared = TypeList<$>;\n", join(types));
  return code.line("}  // namespace raglan::init").text();
}

}  // namespace raglan::gen

// Each test copies a real declaration, and plants a fault or makes one change.
#include <gtest/gtest.h>

#include "docgen/cpp_code.h"
#include "docgen/reference.h"
#include "generators/interface/emit/emit.h"
#include "tests/support/process.h"

namespace raglan::test {
namespace {

using decl::Op;
using gen::ReferenceEntry;

ReferenceEntry changed(const std::string& name, const std::function<void(Op&)>& change) {
  ReferenceEntry entry = *gen::entry_named(name);
  change(entry.op);
  return entry;
}

std::string page_of(const ReferenceEntry& entry) {
  docgen::Files files;
  docgen::add_page(entry, files);
  return files.at(docgen::reference_path(entry.op.name));
}

/// Returns the error that the build would report for `entry`, or an empty string.
std::string complaint_about(const ReferenceEntry& entry) try {
  gen::validate_prose(entry);
  for (const docgen::Case& shown : docgen::cases_of(entry)) docgen::cpp_code(shown, entry);
  page_of(entry);
  return "";
} catch (const std::invalid_argument& error) {
  return error.what();
}

struct Fault {
  const char* entry;
  const char* words;
  void (*plant)(Op&);
};

void expect_caught(std::initializer_list<Fault> faults) {
  for (const auto& [entry, words, plant] : faults) {
    ASSERT_EQ(complaint_about(*gen::entry_named(entry)), "");
    const std::string complaint = complaint_about(changed(entry, plant));
    EXPECT_TRUE(contains(complaint, words)) << "expected " << words << ", got: " << complaint;
  }
}

TEST(Declaration, NeedsTextForEveryArgument) {
  expect_caught({{"clip", "clip: x has no text", [](Op& op) { op.inputs[0].doc = ""; }},
                 {"clip", "clip: max has no text", [](Op& op) { op.attrs[1].doc = " "; }},
                 {"clip", "clip: out has no text", [](Op& op) { op.outputs[0].doc = ""; }},
                 {"normal", "normal: sigma has no text", [](Op& op) { op.attrs[0].doc = ""; }}});
}

TEST(Declaration, NamesOnlyWhatExists) {
  expect_caught({{"relu", "the rule names y,", [](Op& op) { op.rule = "It is `x * y`."; }},
                 {"relu", "the formula names alpha,", [](Op& op) { op.formula = "`out` = `alpha`"; }},
                 {"clip", "min names pad_value,", [](Op& op) { op.attrs[0].doc = "Below pad_value."; }},
                 {"uniform", "names scale,", [](Op& op) { op.attrs[0].name = "width"; }},
                 {"slice", "names axis,", [](Op& op) { op.attrs[0].name = "dim"; }},
                 {"clip", "names low,", [](Op& op) { op.page.examples[0].note = "See `low`."; }},
                 {"clip", "open backtick", [](Op& op) { op.rule = "It is `x."; }}});
}

TEST(Declaration, LeavesLimitsToTheirFields) {
  for (const char* text :
       {"Its rank must be at most 6.", "With rank <= 6.", "A rank-6 tensor.", "A 6-D tensor.",
        "Up to six dimensions.", "By default `1`.", "Defaults to true."}) {
    const ReferenceEntry entry = changed("clip", [&](Op& op) { op.inputs[0].doc = text; });
    EXPECT_TRUE(contains(complaint_about(entry), "x states a rank or a default")) << text;
  }
}

TEST(Declaration, HasOnlyFormulasThatRender) {
  expect_caught({{"relu", "unknown command", [](Op& op) { op.formula = R"(\maxi(`x`))"; }},
                 {"relu", "open brace", [](Op& op) { op.formula = R"(\sqrt{`x`)"; }}});
}

TEST(Declaration, NeedsExamplesThatShowEveryArgument) {
  expect_caught({{"clip", "clip: it has no example", [](Op& op) { op.page.examples.clear(); }},
                 {"xavier", "xavier: it has no example", [](Op& op) { op.page.examples.clear(); }},
                 {"clip", "it has no edge case", [](Op& op) { op.page.edge_cases.clear(); }},
                 {"elementwise_add", "no example or edge case gives axis",
                  [](Op& op) { op.page.examples = {{"Sum", "elementwise_add(1, 2)"}}; }}});
}

TEST(Declaration, HasOnlyCallsThatFit) {
  expect_caught(
      {{"relu", "does not take the argument alpha",
        [](Op& op) { op.page.examples[0].call = "relu(1, alpha=1)"; }},
       {"relu", "must end in a call of relu", [](Op& op) { op.page.examples[0].call = "abs(1)"; }},
       {"relu", "expected a comma or ]", [](Op& op) { op.page.examples[0].call = "relu([1)"; }},
       {"relu", "not rectangular", [](Op& op) { op.page.examples[0].call = "relu([[1], [2, 3]])"; }},
       {"clip", "needs the argument max", [](Op& op) { op.page.examples[0].call = "clip([1], 0)"; }}});
}

TEST(Declaration, IsHeldToWhatTheCodeDoes) {
  // The edit preserves the order of the calls, so they still match the compiled snippets.
  expect_caught({{"clip", "Crossed bounds: it was refused: clip: min is 2",
                  [](Op& op) {
                    op.page.edge_cases.push_back(op.page.refusals[0]);
                    op.page.refusals.erase(op.page.refusals.begin());
                  }},
                 {"clip", "In place: clip did not refuse it", [](Op& op) {
                    op.page.refusals.insert(op.page.refusals.begin(), op.page.edge_cases.back());
                    op.page.edge_cases.pop_back();
                  }}});
}

TEST(Declaration, OneDefaultReachesTheHeaderTheHelpAndThePage) {
  const ReferenceEntry entry = changed("scale", [](Op& op) { op.attrs[1].default_value = "42"; });
  EXPECT_TRUE(contains(gen::public_header(entry.op), "Scalar bias = 42;"));
  EXPECT_TRUE(contains(gen::help_page(entry), "bias: number; default `42`"));
  EXPECT_TRUE(contains(page_of(entry), "| `bias` | number | `42` |"));
}

TEST(Declaration, OneRankLimitReachesTheCheckTheHelpAndThePage) {
  ReferenceEntry entry = changed("clip", [](Op& op) { op.inputs[0].ranks.max = 6; });
  EXPECT_TRUE(
      contains(gen::entry_source({"", "clip", {&entry.op}}, entry.op), R"(check_rank("x", x, 1, 6))"));
  EXPECT_TRUE(contains(gen::help_page(entry), "rank 1 to 6"));
  EXPECT_EQ(docgen::cases_of(entry).back().title, "`x` of rank 7");

  // No call of rank 7 has been compiled, so this relaxes the rank limit instead of tightening it.
  entry.op.inputs[0].ranks = {};
  EXPECT_TRUE(contains(page_of(entry), "| rank 0 to 9 |"));
  EXPECT_FALSE(contains(page_of(entry), "`x` of rank 0"));
}

TEST(Declaration, ItsTextStaysTextOnThePage) {
  const std::string page =
      page_of(changed("relu", [](Op& op) { op.inputs[0].doc = "If a<b | *c*, `x | x`."; }));
  EXPECT_TRUE(contains(page, R"(| If a&lt;b &#124; \*c\*, <code>x &#124; x</code>. |)")) << page;
}

}  // namespace
}  // namespace raglan::test

#include "docgen/markdown.h"

#include <gtest/gtest.h>

#include "docgen/manual.h"
#include "docgen/svg.h"
#include "generators/interface/emit/formula.h"
#include "tests/support/process.h"

namespace raglan::docgen {
namespace {

using test::contains;

TEST(Markdown, EscapesWhatWouldBeMarkup) {
  EXPECT_EQ(escaped("<b>&amp; [a](b) _c_ d_e $f$ ~~g~~ \\"),
            R"(&lt;b&gt;&amp;amp; \[a\](b) \_c\_ d_e &#36;f&#36; &#126;&#126;g&#126;&#126; \\)");
  EXPECT_EQ(escaped("# a\n- b"), "&#35; a - b");
  EXPECT_EQ(escaped("12. 3."), "12&#46; 3.");
  EXPECT_EQ(prose("`a<b` - `c`"), "`a<b` - `c`");
  EXPECT_EQ(fenced("text", "```\n"), "````text\n```\n````\n\n");
}

TEST(Formula, HasAPlainAndALatexForm) {
  const std::string formula = R"(`max_norm`_{i} = \left\lfloor \frac{a + b}{\sqrt{c^{2}}} \right\rfloor)";
  EXPECT_EQ(gen::plain_formula(formula), "max_norm[i] = floor((a + b) / sqrt(c^2))");
  EXPECT_TRUE(gen::latex_formula(formula).starts_with(R"(\mathtt{max\_norm}_{i} = \left)"));
}

std::vector<int> colours_of(const Column& column) {
  std::vector<int> colours;
  colours.reserve(column.rows.size());
  for (const std::vector<Cell>& row : column.rows) colours.push_back(row[0].colour);
  return colours;
}

TEST(Picture, ColoursEachRowAfterItsSequence) {
  const Tensor x = *Tensor::from_sequences<float>({{1, 2}, {}, {3, 4, 5}});
  const TensorList steps = *lod_tensor_to_array(x, *lod_rank_table(x));
  const Scene there = scene_of(decl::Picture::moved, {"x", x}, {"steps", steps});
  const Scene back = scene_of(decl::Picture::moved, {"steps", steps}, {"x", x});
  EXPECT_EQ(colours_of(there.columns[0]), (std::vector{0, 0, 2, 2, 2}));
  EXPECT_EQ(colours_of(there.columns[1]), (std::vector{2, 0, 2, 0, 2}));
  EXPECT_EQ(colours_of(back.columns[0]), colours_of(there.columns[1]));
  EXPECT_EQ(std::pair(there.links[0].from, back.links[0].to), (std::pair<std::int64_t, std::int64_t>(2, 2)));

  const Scene pooled = scene_of(decl::Picture::reduced, {"x", x}, {"out", *sequence_pool(x, PoolType::sum)});
  EXPECT_EQ(colours_of(pooled.columns[1]), (std::vector{0, 1, 2}));
  EXPECT_TRUE(contains(to_svg(pooled), ">12</text>"));
}

TEST(Picture, RefusesRowsThatCannotBeTraced) {
  const Tensor x = *Tensor::from_sequences<float>({{1}, {1}});
  EXPECT_THROW(scene_of(decl::Picture::moved, {"x", x}, {"out", x}), std::invalid_argument);
}

/// Returns the regenerated page, or the error message if generation fails.
std::string refreshed(const std::string& text) try {
  Files files;
  add_manual_page("docs/page.md", text, files);
  return files.at("docs/page.md");
} catch (const std::invalid_argument& error) {
  return error.what();
}

TEST(Manual, TakesCodeAndOutputFromWhatRuns) {
  const std::string page =
      refreshed("Before\n<!-- snippet: two-levels --> \n```cpp\nstale\n```\n<!-- end --> \nAfter\n");
  EXPECT_TRUE(page.starts_with("Before\n") && page.ends_with("<!-- end -->\nAfter\n")) << page;
  EXPECT_TRUE(contains(page, "Lod::from_lengths") && contains(page, "float32 [6] lod")) << page;
  EXPECT_FALSE(contains(page, "stale") || contains(page, "draw(")) << page;
  EXPECT_EQ(refreshed(page), page);
  EXPECT_EQ(refreshed("```console \n$ printf \\\n  a\nstale\n``` \nAfter\n"),
            "```console \n$ printf \\\n  a\na\n```\nAfter\n");
}

void expect_refused(const std::vector<std::pair<std::string, std::string>>& faults) {
  for (const auto& [text, words] : faults) EXPECT_TRUE(contains(refreshed(text), words)) << refreshed(text);
}

TEST(Manual, RefusesCodeThatDoesNotRun) {
  for (const char* opening : {"```cpp", "```", "  ~~~C++", "> ```cpp", "- ```cpp", "```{.cpp}",
                              "```console title=x", "\n    int x;"}) {
    expect_refused({{opening + std::string("\nint x;\n```\n"), "C++ must come from"}});
  }
  expect_refused({{"```sh\nmake\n```\n```cpp\nint x;\n```\n", "docs/page.md:4: "},
                  {"<!-- snippet: gone -->\n<!-- end -->\n", "no snippet gone"},
                  {"<!-- file: examples/gone.cpp -->\n<!-- end -->\n", "is no source file"},
                  {"<!-- file: Makefile -->\n<!-- end -->\n", "is no source file"},
                  {"See `examples/gone.cpp`.\n", "there is no examples/gone.cpp"},
                  {"```console\n$ false\n```\n", "failed"}});
}

TEST(Manual, NeverWritesOverProse) {
  expect_refused({{"<!-- snippet: errors -->\nProse\n<!-- end -->\n", "there is prose before"},
                  {"<!-- snippet: errors -->\n", "it has no <!-- end -->"},
                  {"<!--snippet: errors-->\n", "misspelt or out of place"},
                  {"```console\n$ true\n````\nProse\n```sh\nmake\n```\n", "closing fence must be"},
                  {"```console\n$ true\nProse\n```sh\nmake\n```\n", "closing fence must be"},
                  {"```console\n# Prose\n$ true\n```\n", "starts with a command"},
                  {"```console\n$ true \\\n```\n", "does not end"}});
}

}  // namespace
}  // namespace raglan::docgen

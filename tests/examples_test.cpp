#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/process.h"

namespace raglan::test {
namespace {

Outcome rank(const std::string& bytes, const std::string& query) {
  TemporaryFolder folder;
  return run_program({"rank_paragraphs", folder.write("some text.txt", bytes), query});
}

/// The output without its timings.
std::string ranking(const std::string& bytes, const std::string& query) {
  const Outcome outcome = rank(bytes, query);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return outcome.out.substr(0, outcome.out.find("Scoring takes"));
}

/// Re-encodes `text`, which is Latin-1 with line feeds, using `encode` and the given line ending.
std::string saved_as(const std::string& text, const std::string& line_end, const auto& encode) {
  std::string bytes;
  for (const char c : text) {
    for (const char part : c == '\n' ? line_end : std::string{c}) bytes += encode(part);
  }
  return bytes;
}

TEST(RankParagraphs, CoveringTheQueryBeatsRepeatingAWord) {
  const std::string out = ranking(
      "Wool wool wool wool.\n\n* * *\n\nThe sleeves are\nknitted in WOOL.\n\nA collar.", "wool sleeve");
  EXPECT_TRUE(contains(out, "4 paragraphs (12 words)")) << out;
  EXPECT_LT(out.find("line 5     The sleeves are knitted in WOOL."), out.find("line 1 ")) << out;
  EXPECT_FALSE(contains(out, "collar")) << out;
}

TEST(RankParagraphs, ReadsFilesAsPeopleSaveThem) {
  const std::string text = "Tea for two.\n \nThe CAF\xc9\nis shut.\n";
  const auto latin1 = [](char c) { return std::string{c}; };
  const auto utf8 = [](char c) { return c == '\xc9' ? "É" : std::string{c}; };
  const auto little = [](char c) { return std::string{c, 0}; };
  const auto big = [](char c) { return std::string{0, c}; };
  const std::string expected = ranking(saved_as(text, "\n", utf8), "café");
  ASSERT_TRUE(contains(expected, "line 3     The CAFÉ is shut.")) << expected;
  EXPECT_TRUE(contains(ranking("Tea.\n\nCafe\u0301.", "caf\u00e9"), "line 3 "));
  for (const char* end : {"\n", "\r\n", "\r"}) {
    for (const std::string& bytes :
         {saved_as(text, end, latin1), "\xef\xbb\xbf" + saved_as(text, end, utf8),
          "\xff\xfe" + saved_as(text, end, little), "\xfe\xff" + saved_as(text, end, big)}) {
      EXPECT_EQ(ranking(bytes, "café"), expected);
    }
  }
}

TEST(RankParagraphs, TakesLinesWithoutBlankOnesAndScriptsWithoutSpaces) {
  EXPECT_TRUE(contains(ranking("今日は晴れです\n毛糸で袖を編む\n", "袖"), "line 2 "));
}

TEST(RankParagraphs, TakesUtf8WithFewAccentsForUtf8) {
  EXPECT_TRUE(
      contains(ranking("Über die Straße gehen die Mädchen\n\nZweiter Absatz\n", "mädchen"), "line 1 "));
}

TEST(RankParagraphs, PrintsNoControlCharacters) {
  EXPECT_TRUE(contains(run_program({"rank_paragraphs", "red\x1b[31m", "wool"}).err, "cannot read red?[31m"));
  EXPECT_TRUE(contains(ranking("red \x1b[31m %s alert\a", "alert"), "red [31m %s alert\n"));
}

TEST(RankParagraphs, NamesWhatIsWrong) {
  const std::vector<std::pair<Outcome, std::string>> failures{
      {rank("", "wool"), "has no words"},
      {rank(std::string("\x7f"
                        "ELF\0\0\0",
                        7),
            "wool"),
       "not a text file"},
      {rank("wool", "?!"), "the query has 0 words"},
      {run_program({"rank_paragraphs", "no such file", "wool"}), "cannot read no such file"},
      {run_program({"rank_paragraphs", RAGLAN_SOURCE_DIR, "wool"}), "directory"}};
  for (const auto& [outcome, words] : failures) {
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_TRUE(contains(outcome.err, words)) << outcome.err;
  }
}

TEST(First, PrintsWhatItsCommentSays) {
  const Outcome outcome = run_program({"first"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const std::string values = outcome.out.substr(outcome.out.find('\n') + 1);
  EXPECT_TRUE(contains(contents_of(RAGLAN_SOURCE_DIR "/examples/first.cpp"), "// " + values)) << values;
}

TEST(StepRnn, EndsEachSequenceAsPlainLoopsWould) {
  const Outcome outcome = run_program({"step_rnn"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const std::vector<std::pair<double, std::vector<double>>> first_units{
      {0, {1, 0}}, {1, {0.5}}, {-1, {-1, 0, 1}}};
  std::size_t place = outcome.out.rfind("[[");
  for (auto [h, inputs] : first_units) {
    for (const double x : inputs) h = std::tanh(x + 0.9 * h);
    place = outcome.out.find('[', place + 1);
    EXPECT_NEAR(std::stod(outcome.out.substr(place + 1)), h, 1e-6);
  }
}

}  // namespace
}  // namespace raglan::test

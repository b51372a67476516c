#include <gtest/gtest.h>
#include <raglan/version.h>

#include <sstream>

#include "tests/support/process.h"
#include "tools/raglan/json_values.h"

namespace raglan::test {
namespace {

using tool::Json;

std::string relu_of(const std::string& tensor) {
  return R"({"op": "relu", "inputs": {"x": )" + tensor + "}}";
}

std::vector<Json> answers_to(const std::string& lines) {
  const Outcome outcome = run_program({"raglan", "eval"}, lines);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  std::vector<Json> answers;
  std::istringstream text(outcome.out);
  for (std::string line; std::getline(text, line);) answers.push_back(Json::parse(line));
  return answers;
}

TEST(Program, ListsAndDescribesEveryOperator) {
  const Outcome list = run_program({"raglan", "ops"});
  EXPECT_EQ(list.exit_code, 0);
  for (const registry::Operator& op : registry::operators()) {
    const std::string name(op.name);
    EXPECT_TRUE(contains("\n" + list.out, "\n" + name + " ")) << name;
    EXPECT_TRUE(run_program({"raglan", "help", name}).out.starts_with(name)) << name;
  }
  EXPECT_TRUE(contains(run_program({"raglan", "help", "sequence_pool"}).out, "pad_value"));
}

TEST(Program, HasConventionalExitCodes) {
  EXPECT_EQ(run_program({"raglan", "--version"}).out, "raglan " + std::string(version) + "\n");
  const std::vector<std::pair<std::vector<std::string>, int>> commands{
      {{"raglan", "--help"}, 0},
      {{"raglan", "help"}, 0},
      {{"raglan", "eval", "--device", "cuda:999"}, 1},
      {{"raglan", "devices"}, 0},
      {{"raglan"}, 2},
      {{"raglan", "frobnicate"}, 2},
      {{"raglan", "help", "nothing"}, 2},
      {{"raglan", "eval", "--device", "abacus"}, 2}};
  for (const auto& [words, exit_code] : commands) {
    const Outcome outcome = run_program(words);
    EXPECT_EQ(outcome.exit_code, exit_code) << words.back();
    EXPECT_EQ(outcome.out.empty(), exit_code != 0) << words.back();
    EXPECT_EQ(outcome.err.empty(), exit_code == 0) << words.back();
  }
}

TEST(Program, AnswersAMalformedLineAndGoesOn) {
  const std::vector<std::pair<std::string, std::string>> malformed{
      {"{", "not JSON"},
      {"\xff\xfe", "not JSON"},
      {"[1]", "JSON object"},
      {std::string(100, '['), "nests"},
      {R"({"op": "nothing"})", "unknown operator"},
      {R"({"op": "relu"})", "x is missing"},
      {R"({"op": "relu", "inputs": 3})", "expected an object"},
      {R"({"op": "relu", "attrs": {"slope": 1}})", "no attribute \"slope\""},
      {R"({"op": "relu", "output_grads": {}})", "output_grads is empty"},
      {R"({"op": "fill_constant", "attrs": {"shape": [1000000000], "dtype": "int8", "value": 0}})",
       "at most"},
      {relu_of(R"({"dtype": "complex", "shape": [], "data": [1]})"), "complex"},
      {relu_of(R"({"dtype": "int32", "shape": [2], "data": [1]})"), "1 value,"},
      {relu_of(R"({"dtype": "int32", "shape": [2], "data": [1, 0.5]})"), "data[1] is 0.5"},
      {relu_of(R"({"dtype": "int32", "shape": [1], "data": [1], "lod": [[0, 2]]})"), "end at 2"}};
  std::string lines;
  for (const auto& [line, cause] : malformed) lines += line + "\n";
  const std::vector<Json> answers =
      answers_to(lines + relu_of(R"({"dtype": "int32", "shape": [1], "data": [-1]})"));

  ASSERT_EQ(answers.size(), malformed.size() + 1);
  for (std::size_t i = 0; i < malformed.size(); ++i) {
    EXPECT_TRUE(contains(answers[i].at("error").at("message").get<std::string>(), malformed[i].second))
        << answers[i];
  }
  EXPECT_EQ(answers.back().at("outputs").at("out").at("data"), Json::array({0}));
}

// Sanitizers map terabytes of address space, so they cannot run under a memory cap.
#ifndef RAGLAN_SANITIZED
TEST(Program, RefusesHugeRequestsUnderAMemoryCap) {
  const std::string no_bytes =
      R"({"dtype": "int8", "shape": [2000000000, 0], "data": [], "lod": [[0, 2000000000]]})";
  const std::string two_rows = R"({"dtype": "int8", "shape": [2], "data": [1, 2], "lod": [[0, 2]]})";
  const std::vector<std::pair<std::string, std::string>> requests{
      {std::string(1'000'000, '[') + std::string(1'000'000, ']'), "nests"},
      {R"({"op": "full", "attrs": {"shape": [1000000, 1000000], "value": 0}})", "at most"},
      {R"({"op": "sequence_expand", "inputs": {"x": )" + two_rows + R"(, "y": )" + no_bytes + "}}",
       "the limit"},
      {R"({"op": "lod_tensor_to_array", "inputs": {"x": )" + no_bytes +
           R"(, "rank_table": {"rank_table_of": [[0, 2000000000]]}}})",
       "the list of steps would take"}};
  for (const auto& [line, cause] : requests) {
    const Outcome outcome =
        run_program({"/bin/sh", "-c", R"(ulimit -v 200000 && ulimit -t 5 && exec "$0" eval)",
                     RAGLAN_PROGRAM_DIR "/raglan"},
                    line);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_TRUE(contains(outcome.out, cause)) << outcome.out;
  }
}
#endif

TEST(Program, ReadsLinesAsWindowsSavesThemAndKeepsInt64Exact) {
  const std::string call = relu_of(R"({"dtype": "int64", "shape": [], "data": [9223372036854775807]})");
  const std::vector<Json> answers = answers_to("\xef\xbb\xbf" + call + "\r\n\r\n" + call + "\r\n");
  ASSERT_EQ(answers.size(), 2U);
  for (const Json& answer : answers) {
    EXPECT_EQ(answer.at("outputs").at("out").at("data").dump(), "[9223372036854775807]");
  }
}

}  // namespace
}  // namespace raglan::test

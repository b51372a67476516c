// Runs recorded calls through the code of `raglan eval`, and compares the results with the recorded answers.
// Each case is one line of JSON.
#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/support/device.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tools/raglan/eval.h"
#include "tools/raglan/json_values.h"

namespace raglan::test {
namespace {

using tool::Json;

/// `RAGLAN_CASES` names the folder on a machine that has no checkout.
const std::filesystem::path folder = std::getenv("RAGLAN_CASES") != nullptr ? std::getenv("RAGLAN_CASES")
                                                                            : RAGLAN_SOURCE_DIR
                                         "/tests/conformance";

std::vector<std::string> case_files() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".jsonl") names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::string lowercase(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

Arrays arrays_in(const Json& json) {
  const registry::Value list = tool::read_value("answer", json.is_array() ? json : Json::array({json}));
  Arrays arrays;
  for (const Tensor& tensor : std::get<TensorList>(list)) arrays.push_back(read(tensor));
  return arrays;
}

void expect_close(const Array& actual, const Array& expected, double relative, double absolute) {
  ASSERT_EQ(actual.spec(), expected.spec());
  for (std::size_t i = 0; i < actual.values.size(); ++i) {
    const Number got = actual.values[i];
    const Number wanted = expected.values[i];
    const bool close = std::isfinite(wanted)
                           ? std::abs(got - wanted) <= absolute + relative * std::abs(wanted)
                           : got == wanted || (std::isnan(got) && std::isnan(wanted));
    ASSERT_TRUE(close) << "element " << i << " is " << got << ", expected " << wanted;
  }
}

void expect_recorded(const std::string& group, const Json& recorded, const Json& answer) {
  ASSERT_TRUE(answer.contains(group)) << answer;
  for (const auto& [name, value] : recorded[group].items()) {
    SCOPED_TRACE(name);
    Arrays actual = arrays_in(answer[group].at(name));
    const Arrays expected = arrays_in(value);
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t i = 0; i < actual.size(); ++i) {
      // The recorded gradients have no LoDs.
      if (group == "input_grads") actual[i].lod = expected[i].lod;
      expect_close(actual[i], expected[i], recorded.value("rtol", 0.0), recorded.value("atol", 0.0));
    }
  }
}

void expect_recorded_error(const Json& recorded, const Json& answer) {
  ASSERT_TRUE(answer.contains("error")) << answer;
  const std::string message = answer["error"]["message"];
  const std::string cause = lowercase(message.substr(message.find(':')));
  const auto is_named = [&](const Json& word) { return cause.find(lowercase(word)) != std::string::npos; };
  EXPECT_TRUE(std::ranges::any_of(recorded["error"], is_named))
      << message << " names none of " << recorded["error"];
}

/// Returns one line of output for each case. If `RAGLAN_EVAL` is set, that shell command evaluates the cases
/// instead, for example under an emulator.
std::string answers_to(const std::string& cases) {
  if (const char* command = std::getenv("RAGLAN_EVAL")) {
    const Outcome outcome = run_program({"/bin/sh", "-c", command}, cases);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return outcome.out;
  }
  std::istringstream lines(cases);
  std::string answers;
  for (std::string line; std::getline(lines, line);) {
    answers += tool::evaluate(line, tested_context()) + '\n';
  }
  return answers;
}

using ConformanceTest = testing::TestWithParam<std::string>;

TEST_P(ConformanceTest, GivesTheRecordedAnswers) {
  std::ifstream file(folder / GetParam());
  std::istringstream answers(answers_to(contents_of(folder / GetParam())));
  int cases = 0;
  for (std::string line; std::getline(file, line); ++cases) {
    const Json recorded = Json::parse(line);
    SCOPED_TRACE(recorded["id"]);
    ASSERT_TRUE(std::getline(answers, line));
    const Json answer = Json::parse(line);
    if (recorded.contains("error")) expect_recorded_error(recorded, answer);
    for (const char* group : {"outputs", "input_grads"}) {
      if (recorded.contains(group)) expect_recorded(group, recorded, answer);
    }
  }
  EXPECT_GT(cases, 0);
}

INSTANTIATE_TEST_SUITE_P(Each, ConformanceTest, testing::ValuesIn(case_files()));

}  // namespace
}  // namespace raglan::test

// A recorded call with a few edits, to its tree or to its text, through `raglan eval`. The answer must be one
// line of JSON, with outputs or with a refusal that is not the library's own fault.
#include <filesystem>
#include <fstream>

#include "tests/fuzz/dice.h"
#include "tests/samples/ledger.h"
#include "tools/raglan/eval.h"
#include "tools/raglan/json_values.h"

namespace raglan::test {
namespace {

using tool::Json;

std::vector<Json> recorded_calls() {
  std::vector<std::filesystem::path> files(
      std::filesystem::directory_iterator(RAGLAN_SOURCE_DIR "/tests/conformance"), {});
  std::ranges::sort(files);
  std::vector<Json> calls;
  for (const std::filesystem::path& path : files) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      const Json recorded = Json::parse(line);
      Json call;
      for (const char* key : {"op", "inputs", "attrs"}) call[key] = recorded.value(key, Json::object());
      if (call.dump().size() < 4000) calls.push_back(call);
    }
  }
  return calls;
}

const std::vector<Json>& calls() {
  static const std::vector<Json> all = recorded_calls();
  return all;
}

template <class Tree>
Tree& any_part(Dice& dice, Tree& json) {
  Tree* part = &json;
  while (part->is_structured() && !part->empty() && !dice.one_in(12)) part = &dice.one_of(*part);
  return *part;
}

Json odd_value(Dice& dice) {
  static const Json others = Json::parse(
      R"([null, true, [], {}, [[]], "", "nan", "-inf", "\u0000", "float16", "bool", "int32", "max", 18446744073709551615])");
  switch (dice.below(6)) {
    case 0: return dice.odd_real();
    case 1: return dice.one_of(others);
    case 2: return any_part(dice, dice.one_of(calls()));
    default: return dice.odd_integer();
  }
}

/// With no elements, a few bytes of text can describe any size.
Json empty_tensor(Dice& dice, const Json& dtype) {
  Json tensor{{"dtype", dtype}, {"data", Json::array()}};
  for (std::int64_t rank = 1 + dice.below(4); rank > 0; --rank) tensor["shape"].push_back(dice.odd_integer());
  dice.one_of(tensor["shape"]) = 0;
  if (dice.one_in(2)) tensor["lod"] = Json::array({{0, tensor["shape"][0]}});
  return tensor;
}

void edit(Dice& dice, Json& call) {
  const auto op =
      registry::find(call.contains("op") && call["op"].is_string() ? call["op"].get<std::string>() : "");
  const auto has = [&](const char* key) { return op && call.contains(key) && call[key].is_object(); };
  const std::int64_t kind = dice.below(8);
  if (kind < 2 && has("attrs") && !(*op)->attrs.empty()) {
    call["attrs"][std::string(dice.one_of((*op)->attrs).name)] = odd_value(dice);
  } else if (kind < 4 && has("inputs") && !call["inputs"].empty()) {
    Json& input = dice.one_of(call["inputs"]);
    input = empty_tensor(dice, input.contains("dtype") ? input["dtype"] : Json("float32"));
  } else if (kind == 4 && op) {
    const auto all = registry::operators();
    call["op"] = dice.one_of(all).name;
  } else {
    Json& part = any_part(dice, call);
    part.is_array() && dice.one_in(2) ? part.push_back(odd_value(dice)) : void(part = odd_value(dice));
  }
}

void answer_one(Dice& dice) {
  static const Context context =
      *Context::make({.threads = 1, .allocator = std::make_shared<CountingAllocator>()});
  Json call = dice.one_of(calls());
  for (std::int64_t edits = dice.below(5); edits > 0; --edits) edit(dice, call);
  std::string line = call.dump();
  while (dice.one_in(6)) {
    line.replace(dice.below(std::ssize(line) + 1), dice.below(3), dice.below(3),
                 static_cast<char>(dice.below(256)));
  }

  ledger = {.largest_granted = 1 << 18};
  const std::string text = tool::evaluate(line, context);
  ledger = {};
  const Json answer = Json::parse(text, nullptr, false);
  require(answer.is_object() && answer.size() == 1 && text.find('\n') == std::string::npos,
          "the answer is one line of JSON", line);
  require(answer.contains("outputs") || answer["error"]["code"] != "internal",
          "no fault is the library's own", line + '\n' + text);
}

}  // namespace
}  // namespace raglan::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  raglan::test::Dice dice({data, size});
  raglan::test::answer_one(dice);
  return 0;
}

// Makes a few edits to a recorded call's JSON tree or text, and runs it through `raglan eval`. The answer
// must be one line of JSON, with outputs or with a refusal whose code is not `internal`.
#include <filesystem>
#include <fstream>

#include "tests/fuzz/fuzz_source.h"
#include "tests/samples/allocation_tracker.h"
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
      if (recorded.contains("output_grads")) call["output_grads"] = recorded["output_grads"];
      if (call.dump().size() < 4000) calls.push_back(call);
    }
  }
  return calls;
}

const std::vector<Json>& calls() {
  static const std::vector<Json> all = recorded_calls();
  return all;
}

Json edge_value(FuzzSource& source) {
  static const Json others = Json::parse(
      R"([null, true, [], {}, [[]], "", "nan", "-inf", "\u0000", "float16", "bool", "int32", "max", 18446744073709551615])");
  switch (source.below(6)) {
    case 0: return source.edge_real();
    case 1: return source.one_of(others);
    case 2: return any_part(source, source.one_of(calls()));
    default: return source.edge_integer();
  }
}

/// A tensor with no elements can have huge dimensions, and still takes only a few bytes of text.
Json empty_tensor(FuzzSource& source, const Json& dtype) {
  Json tensor{{"dtype", dtype}, {"data", Json::array()}};
  for (std::int64_t rank = 1 + source.below(4); rank > 0; --rank) {
    tensor["shape"].push_back(source.edge_integer());
  }
  source.one_of(tensor["shape"]) = 0;
  if (source.one_in(2)) tensor["lod"] = Json::array({{0, tensor["shape"][0]}});
  return tensor;
}

void edit(FuzzSource& source, Json& call) {
  const auto op =
      registry::find(call.contains("op") && call["op"].is_string() ? call["op"].get<std::string>() : "");
  const auto has = [&](const char* key) { return op && call.contains(key) && call[key].is_object(); };
  const std::int64_t kind = source.below(8);
  if (kind < 2 && has("attrs") && !(*op)->attrs.empty()) {
    call["attrs"][std::string(source.one_of((*op)->attrs).name)] = edge_value(source);
  } else if (kind < 4 && has("inputs") && !call["inputs"].empty()) {
    Json& input = source.one_of(call["inputs"]);
    input = empty_tensor(source, input.contains("dtype") ? input["dtype"] : Json("float32"));
  } else if (kind == 4 && op) {
    const auto all = registry::operators();
    call["op"] = source.one_of(all).name;
  } else {
    Json& part = any_part(source, call);
    part.is_array() && source.one_in(2) ? part.push_back(edge_value(source))
                                        : void(part = edge_value(source));
  }
}

void answer_one(FuzzSource& source) {
  static const Context context =
      *Context::make({.threads = 1, .allocator = std::make_shared<CountingAllocator>()});
  Json call = source.one_of(calls());
  for (std::int64_t edits = source.below(5); edits > 0; --edits) edit(source, call);
  std::string line = call.dump();
  while (source.one_in(6)) {
    line.replace(source.below(std::ssize(line) + 1), source.below(3), source.below(3),
                 static_cast<char>(source.below(256)));
  }

  allocation_policy = {.largest_granted = 1 << 18};
  const std::string text = tool::evaluate(line, context);
  allocation_policy = {};
  const Json answer = Json::parse(text, nullptr, false);
  require(answer.is_object() && answer.size() == 1 + answer.count("input_grads") &&
              text.find('\n') == std::string::npos,
          "the answer is one line of JSON", line);
  require(answer.contains("outputs") || answer["error"]["code"] != "internal", "no error is internal",
          line + '\n' + text);
}

}  // namespace
}  // namespace raglan::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  raglan::test::FuzzSource source({data, size});
  raglan::test::answer_one(source);
  return 0;
}

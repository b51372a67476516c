#include "tools/raglan/eval.h"

#include <sstream>

#include "io/support/json_document.h"
#include "runtime/core/refuse.h"
#include "tools/raglan/json_output.h"
#include "tools/raglan/json_values.h"

namespace raglan::tool {
namespace {

constexpr int max_nesting = 64;
/// The answer is built in memory as text, and a short call can ask for any number of elements.
constexpr std::int64_t max_answer_elements = std::int64_t{1} << 26;

io::JsonDocument parse_call(std::string_view line) {
  io::JsonDocument document("the line", StatusCode::invalid_argument, line, max_nesting);
  const Json& json = *document;
  if (!json.contains("op") || !json["op"].is_string()) {
    refuse(StatusCode::invalid_argument, "expected a JSON object with an operator's name as \"op\"");
  }
  return document;
}

/// A null value counts as omitted.
void read_section(const Json& json, const char* key, auto& arguments, const auto& read) {
  if (!json.contains(key) || json[key].is_null()) return;
  if (!json[key].is_object()) {
    refuse(StatusCode::invalid_argument, "{} is a JSON {}, expected an object", key, json[key].type_name());
  }
  for (const auto& [name, value] : json[key].items()) {
    if (!value.is_null()) arguments.emplace(name, read(name, value));
  }
}

registry::Call read_arguments(const registry::Operator& op, const Json& json) {
  registry::Call call;
  read_section(json, "inputs", call.inputs, read_value);
  read_section(json, "output_grads", call.output_grads, read_value);
  if (json.contains("output_grads") && !json["output_grads"].is_null() && call.output_grads.empty()) {
    refuse(StatusCode::invalid_argument, "output_grads is empty, expected the gradient of an output");
  }
  read_section(json, "attrs", call.attrs,
               [&](const std::string& name, const Json& value) { return read_attribute(op, name, value); });
  return call;
}

void check_answer_size(const registry::Call& planned) {
  for (const auto& [name, value] : planned.outputs) {
    const auto* spec = std::get_if<TensorSpec>(&value);
    if (spec != nullptr && spec->shape.elements() > max_answer_elements) {
      refuse(StatusCode::too_large, "{} would have shape {}, but eval prints at most {} elements", name,
             spec->shape, max_answer_elements);
    }
  }
}

std::string outputs_line(const registry::Call& call) {
  std::ostringstream line;
  line.exceptions(std::ios::badbit);
  write_json(line, call);
  return std::move(line).str();
}

}  // namespace

std::string evaluate(std::string_view line, const Context& context) try {
  const io::JsonDocument document = guarded("eval", [&] { return parse_call(line); }).value();
  const Json& json = *document;
  const registry::Operator& op = *registry::find(json["op"].get_ref<const std::string&>()).value();
  registry::Call call = guarded(op.name, [&] { return read_arguments(op, json); }).value();
  registry::invoke(op, call, registry::Form::spec, Context::shared()).throw_if_error();
  guarded(op.name, [&] { check_answer_size(call); }).throw_if_error();
  registry::invoke_from_host(op, call, context).throw_if_error();
  return guarded(op.name, [&] { return outputs_line(call); }).value();
} catch (const Error& error) {
  const Json cause{{"code", name_of(error.status().code())}, {"message", error.status().message()}};
  return Json{{"error", cause}}.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void evaluate_lines(std::istream& calls, std::ostream& answers, const Context& context) {
  for (std::string line; answers && std::getline(calls, line);) {
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    answers << evaluate(line, context) << '\n' << std::flush;
  }
}

}  // namespace raglan::tool

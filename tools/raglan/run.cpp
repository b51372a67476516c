#include "tools/raglan/run.h"

#include <raglan/print.h>

#include <algorithm>
#include <iostream>

#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"
#include "tools/raglan/command_line.h"
#include "tools/raglan/devices.h"
#include "tools/raglan/flag_values.h"
#include "tools/raglan/json_output.h"

namespace raglan::tool {
namespace {

using registry::Parameter;
using registry::Type;

/// The spellings of a flag, such as `--pool_type` and `--pool-type`.
std::string flag(std::string_view name, std::string_view suffix = "") {
  const std::string exact = format("--{}{}", name, suffix);
  std::string dashed = exact;
  std::ranges::replace(dashed, '_', '-');
  return exact == dashed ? exact : exact + "," + dashed;
}

/// An operator's flags, and what the user gave for them.
struct Flags {
  Flags(CLI::App& app, const registry::Operator& op) {
    for (const Parameter& input : op.inputs) add_input(app, input, inputs[std::string(input.name)]);
    for (const Parameter& attr : op.attrs) {
      CLI::Option* option = app.add_option(flag(attr.name), attrs[std::string(attr.name)])
                                ->required(attr.required)
                                ->group("Attributes");
      option->type_name(attr.type == Type::numbers  ? "N,N,..."
                        : attr.type == Type::number ? "NUMBER"
                                                    : "TEXT");
      if (attr.type == Type::boolean) option->type_name("true|false");
    }
    for (const Parameter& output : op.outputs) {
      app.add_option((output.name == "out" ? "-o," : "") + flag(output.name),
                     outputs[std::string(output.name)], "Save it, as .npy or .safetensors")
          ->type_name("FILE")
          ->group("Outputs");
    }
    app.add_flag("--drop-lod", drop_lod, "Save without the LoD, which .npy cannot hold")->group("Outputs");
    app.add_flag("--json", json, "Print every value of every output, as JSON")->group("Outputs");
    add_device_option(app, device);
    app.add_option("files", positional_files, "The inputs that have no flag, in order")
        ->type_name("FILE[:NAME]");
  }

  static void add_input(CLI::App& app, const Parameter& input, InputFlags& given) {
    const auto add_texts = [&](std::string_view suffix, std::vector<std::string>& texts, const char* type,
                               const char* doc) {
      app.add_option_function<std::string>(
             flag(input.name, suffix), [&texts](const std::string& text) { texts.push_back(text); }, doc)
          ->trigger_on_parse()
          ->type_name(type)
          ->group("Inputs");
    };
    add_texts("", given.files, "FILE[:NAME]",
              input.type == Type::tensor_list ? "All its tensors; repeat it for more"
              : input.type == Type::tensor    ? ""
                                              : "A tensor whose LoD is ranked");
    if (input.type == Type::tensor_list) return;
    add_texts("-lengths", given.lengths, "N,N,...|FILE", "A level of its LoD; repeat it, outermost first");
    add_texts("-offsets", given.offsets, "N,N,...|FILE", "The same, as offsets");
    if (input.type == Type::rank_table) {
      app.add_option(flag(input.name, "-level"), given.level, "The level to rank")->group("Inputs");
    }
  }

  /// Assigns the positional files to the inputs that have no file yet. Returns an error message if they do
  /// not match, or else an empty string.
  std::string assign_positional_files(const registry::Operator& op) {
    auto next = positional_files.begin();
    for (const Parameter& input : op.inputs) {
      InputFlags& given = inputs[std::string(input.name)];
      if (given.files.empty() && next != positional_files.end()) given.files.push_back(*next++);
      if (input.required && !given.given()) return format("--{} is required", input.name);
    }
    return next == positional_files.end() ? ""
                                          : format("did not expect {}; the inputs of {} are {}",
                                                   in_quotes(*next), op.name, listed(names_of(op.inputs)));
  }

  std::map<std::string, InputFlags> inputs;
  std::map<std::string, std::optional<std::string>> attrs, outputs;
  std::vector<std::string> positional_files;
  Device device;
  bool drop_lod = false;
  bool json = false;
};

registry::Call read_call(const registry::Operator& op, const Flags& flags) {
  registry::Call call;
  for (const Parameter& attr : op.attrs) {
    const std::string name(attr.name);
    if (const auto& text = flags.attrs.at(name)) {
      call.attrs.emplace(name, guarded("--" + name, [&] { return attribute_from(attr, *text); }).value());
    }
  }
  for (const Parameter& input : op.inputs) {
    const std::string name(input.name);
    const InputFlags& given = flags.inputs.at(name);
    if (given.given()) {
      call.inputs.emplace(name, input_from(input, given));
    }
  }
  return call;
}

/// A list is saved as NAME.0, NAME.1 and so on.
NamedTensors tensors_of(const std::string& name, const registry::Value& value) {
  if (const auto* table = std::get_if<RankTable>(&value)) return columns_of(*table);
  if (const auto* tensor = std::get_if<Tensor>(&value)) return {{name, *tensor}};
  NamedTensors all;
  for (const Tensor& tensor : std::get<TensorList>(value)) {
    all.emplace(format("{}.{}", name, all.size()), tensor);
  }
  return all;
}

bool is_npy(const std::filesystem::path& path) {
  std::string extension = path.extension();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  if (extension != ".npy" && extension != ".safetensors") {
    refuse(StatusCode::invalid_argument, "{}: expected a name that ends in .npy or .safetensors",
           path.native());
  }
  return extension == ".npy";
}

/// Several outputs may go to one safetensors file. Nothing is written unless every file can hold its outputs.
/// Returns whether any file was written.
bool save(const registry::Call& call, const Flags& flags) {
  std::map<std::filesystem::path, NamedTensors> files;
  for (const auto& [name, path] : flags.outputs) {
    if (!path) continue;
    if (!call.outputs.contains(name)) {
      refuse(StatusCode::invalid_argument, "--{}: these arguments give no such output", name);
    }
    files[std::filesystem::weakly_canonical(std::filesystem::absolute(*path).parent_path()) /
          std::filesystem::path(*path).filename()]
        .merge(tensors_of(name, call.outputs.at(name)));
  }
  for (auto& [path, tensors] : files) {
    const bool npy = is_npy(path);
    if (!std::filesystem::is_directory(path.parent_path())) {
      refuse(StatusCode::io_error, "{}: there is no such folder", path.parent_path().native());
    }
    if (npy && tensors.size() != 1) {
      refuse(StatusCode::invalid_argument, "{}: .npy holds one tensor, not {}; write .safetensors",
             path.native(), tensors.size());
    }
    for (auto& [name, tensor] : tensors) {
      if (flags.drop_lod) tensor = tensor.with_lod({}).value();
      if (npy && !tensor.lod().empty()) {
        refuse(StatusCode::invalid_lod,
               "{}: .npy would lose the LoD of {}; write .safetensors, or add --drop-lod", path.native(),
               name);
      }
    }
  }
  for (const auto& [path, tensors] : files) {
    (is_npy(path) ? io::write_npy(path, tensors.begin()->second) : io::write_safetensors(path, tensors))
        .throw_if_error();
  }
  return !files.empty();
}

void print(const registry::Operator& op, const registry::Call& call) {
  for (const Parameter& output : op.outputs) {
    const auto found = call.outputs.find(std::string(output.name));
    if (found == call.outputs.end()) continue;
    std::cout << output.name << (output.type == Type::tensor_list ? ":\n" : ": ");
    std::visit(
        [](const auto& value) {
          if constexpr (requires { to_string(value); }) std::cout << to_string(value) << '\n';
        },
        found->second);
  }
}

}  // namespace

int run_operator(const registry::Operator& op, const std::vector<std::string>& words) {
  CLI::App app(format("`raglan help {}` describes the arguments.", op.name),
               format("raglan run {}", op.name));
  Flags flags(app, op);
  if (const auto exit_code = parse(app, words)) return *exit_code;
  if (const std::string complaint = flags.assign_positional_files(op); !complaint.empty()) {
    std::cerr << "raglan: " << printable(complaint) << '\n';
    return bad_usage;
  }

  registry::Call call = read_call(op, flags);
  registry::invoke_from_host(op, call, context_on(flags.device)).throw_if_error();
  const bool saved = save(call, flags);
  if (flags.json) {
    write_json(std::cout, call);
    std::cout << '\n';
  } else if (!saved) {
    print(op, call);
  }
  return success;
}

}  // namespace raglan::tool

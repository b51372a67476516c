#include <raglan/context.h>
#include <raglan/version.h>

#include <algorithm>
#include <csignal>
#include <iomanip>
#include <iostream>

#include "runtime/core/wording.h"
#include "runtime/registry/help.h"
#include "tools/raglan/command_line.h"
#include "tools/raglan/devices.h"
#include "tools/raglan/eval.h"
#include "tools/raglan/json_output.h"
#include "tools/raglan/run.h"
#include "tools/raglan/show.h"

namespace raglan::tool {
namespace {

void list_pages(bool of_initializers) {
  std::vector<registry::Help> pages;
  std::ranges::copy_if(registry::help_pages(), std::back_inserter(pages), [&](const registry::Help& help) {
    return (help.group == registry::initializer_group) == of_initializers;
  });
  std::size_t widest = 0;
  for (const registry::Help& help : pages) widest = std::max(widest, help.name.size());
  for (const registry::Help& help : pages) {
    std::cout << std::left << std::setw(static_cast<int>(widest + 2)) << help.name << help.summary << '\n';
  }
}

int complain_of_operator(const std::string& name, const auto& candidates) {
  std::vector<std::string_view> names(candidates.size());
  std::ranges::transform(candidates, names.begin(), [](const auto& candidate) { return candidate.name; });
  const std::string advice = did_you_mean(name, names);
  std::cerr << "raglan: there is no operator " << in_quotes(name)
            << (advice.empty() ? "; `raglan ops` lists them" : advice) << '\n';
  return bad_usage;
}

int show_help(const std::string& name) {
  const auto pages = registry::help_pages();
  const auto found = std::ranges::find(pages, name, &registry::Help::name);
  if (found == pages.end()) return complain_of_operator(name, pages);
  std::cout << found->page;
  if (name == "initialize") {
    std::cout << "\nThe initializers, which `raglan help NAME` describes:\n";
    list_pages(true);
  }
  return success;
}

void show_file(const std::string& path, bool as_json) {
  const io::Contents contents = io::read(path).value();
  if (as_json) {
    write_json(std::cout, contents);
    std::cout << '\n';
  } else {
    show(std::cout, contents);
  }
}

int run(const std::vector<std::string>& words) {
  // Each operator has flags of its own.
  if (words.size() > 1 && words[0] == "run" && !words[1].starts_with('-')) {
    const auto op = registry::find(words[1]);
    return op ? run_operator(**op, {words.begin() + 2, words.end()})
              : complain_of_operator(words[1], registry::operators());
  }

  CLI::App app("Tensor operators for dense and ragged batches.", "raglan");
  app.set_version_flag("--version", "raglan " + std::string(version));
  app.require_subcommand(0, 1);
  std::string name;
  const CLI::App* ops = app.add_subcommand("ops", "List the operators");
  CLI::App* help = app.add_subcommand("help", "Describe an operator or an initializer");
  help->add_option("NAME", name, "Its name");
  CLI::App* run = app.add_subcommand("run", "Run an operator on tensor files");
  run->add_option("OP", name, "The operator. `raglan run OP --help` lists its flags")->required();

  bool as_json = false;
  CLI::App* show = app.add_subcommand("show", "Print what a tensor file holds");
  show->add_option("FILE", name, ".npy, .npz, safetensors, or saved by Paddle or MXNet")->required();
  show->add_flag("--json", as_json, "Print every value, as JSON");

  const CLI::App* devices = app.add_subcommand("devices", "List the devices that operators can run on");
  Device device;
  CLI::App* eval = app.add_subcommand("eval", "Answer one JSON call for each line of standard input");
  add_device_option(*eval, device);

  if (const auto exit_code = parse(app, words)) return *exit_code;
  if (eval->parsed()) {
    evaluate_lines(std::cin, std::cout, context_on(device));
  } else if (devices->parsed()) {
    list_devices(std::cout);
  } else if (show->parsed()) {
    show_file(name, as_json);
  } else if (ops->parsed()) {
    list_pages(false);
  } else if (help->parsed() && !name.empty()) {
    return show_help(name);
  } else {
    const bool asked = help->parsed();
    app.clear();
    (asked ? std::cout : std::cerr) << app.help();
    return asked ? success : bad_usage;
  }
  return success;
}

}  // namespace
}  // namespace raglan::tool

int main(int argc, char** argv) try {
  std::ios::sync_with_stdio(false);
  // Exceeding the file size limit then gives an error and a clean-up, as a full disk does, instead of a
  // signal.
  std::signal(SIGXFSZ, SIG_IGN);
  const int status = raglan::tool::run({argv + 1, argv + argc});
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
  if (std::cin.bad()) throw std::runtime_error("cannot read standard input");
  return status;
} catch (const std::exception& error) {
  std::cerr << "raglan: " << raglan::printable(error.what()) << '\n';
  return raglan::tool::failure;
}

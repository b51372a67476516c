#include <CLI/CLI.hpp>
#include <raglan/context.h>
#include <raglan/version.h>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <map>

#include "runtime/registry/help.h"
#include "tools/raglan/eval.h"

namespace raglan::tool {
namespace {

constexpr int success = 0;
constexpr int failure = 1;
constexpr int bad_usage = 2;

void list_operators() {
  std::size_t widest = 0;
  for (const registry::Help& help : registry::help_pages()) widest = std::max(widest, help.name.size());
  for (const registry::Help& help : registry::help_pages()) {
    std::cout << std::left << std::setw(static_cast<int>(widest + 2)) << help.name << help.summary << '\n';
  }
}

int show_help(const std::string& name) {
  const auto pages = registry::help_pages();
  const auto found = std::ranges::find(pages, name, &registry::Help::name);
  if (found == pages.end()) {
    std::cerr << "raglan: there is no operator \"" << name << "\"; `raglan ops` lists them\n";
    return bad_usage;
  }
  std::cout << found->page;
  return success;
}

int run(int argc, char** argv) {
  CLI::App app("Tensor operators for dense and ragged batches.", "raglan");
  app.set_version_flag("--version", "raglan " + std::string(version));
  app.require_subcommand(0, 1);

  const std::map<std::string, DeviceKind> devices{
      {"cpu", DeviceKind::cpu}, {"cuda", DeviceKind::cuda}, {"opencl", DeviceKind::opencl}};
  std::string device = "cpu";
  CLI::App* eval = app.add_subcommand("eval", "Answer one JSON call for each line of standard input");
  eval->add_option("--device", device, "Where operators run")
      ->check(CLI::IsMember(devices))
      ->capture_default_str();
  const CLI::App* ops = app.add_subcommand("ops", "List the operators");
  std::string op;
  CLI::App* help = app.add_subcommand("help", "Describe an operator");
  help->add_option("OP", op, "The operator's name");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : bad_usage;
  }

  if (eval->parsed()) {
    evaluate_lines(std::cin, std::cout, Context::make({.device = {devices.at(device)}}).value());
  } else if (ops->parsed()) {
    list_operators();
  } else if (!op.empty()) {
    return show_help(op);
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
  const int status = raglan::tool::run(argc, argv);
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
  if (std::cin.bad()) throw std::runtime_error("cannot read standard input");
  return status;
} catch (const std::exception& error) {
  std::cerr << "raglan: " << error.what() << '\n';
  return raglan::tool::failure;
}

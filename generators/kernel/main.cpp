// The `main` of every generator program.
#include <algorithm>
#include <iostream>
#include <span>
#include <stdexcept>

#include "generators/kernel/compile.h"

namespace raglan::gen {
namespace {

constexpr const char* usage =
    "usage: GENERATOR KERNEL FOLDER (--isa=NAME... | --gpu-host=ISA) [--header=cpu|gpu|both] [KNOB=NUMBER...]"
    " [--checked] [--asan] [--listing]";

void run(const std::vector<std::string>& words) {
  if (words.size() < 3) throw std::invalid_argument(usage);
  CompileOptions options;
  options.folder = words[1];
  for (const std::string& word : std::span(words).subspan(2)) {
    const std::size_t equals = word.find('=');
    if (word == "--checked") {
      options.checked = true;
    } else if (word == "--asan") {
      options.asan = true;
    } else if (word == "--listing") {
      options.listing = true;
    } else if (word.starts_with("--isa=")) {
      options.isas.push_back(word.substr(equals + 1));
    } else if (word.starts_with("--gpu-host=")) {
      options.gpu_host = word.substr(equals + 1);
    } else if (word.starts_with("--header=")) {
      options.header = word.ends_with("cpu") ? Sides::cpu : word.ends_with("gpu") ? Sides::gpu : Sides::both;
    } else if (equals != std::string::npos) {
      options.knobs[word.substr(0, equals)] = std::stoi(word.substr(equals + 1));
    } else {
      throw std::invalid_argument(usage);
    }
  }
  const std::vector<Kernel> all = kernels();
  const auto kernel = std::ranges::find(all, words[0], &Kernel::name);
  if (kernel == all.end()) throw std::invalid_argument("this generator has no kernel " + words[0]);
  compile(*kernel, options);
}

}  // namespace
}  // namespace raglan::gen

int main(int argc, char** argv) try {
  raglan::gen::run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

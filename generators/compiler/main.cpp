// The `main` of every generator program.
#include <algorithm>
#include <iostream>
#include <span>
#include <stdexcept>

#include "generators/compiler/compile.h"
#include "generators/compiler/knob_files.h"
#include "generators/compiler/select_knobs.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

constexpr const char* usage =
    "usage: GENERATOR KERNEL FOLDER (--isa=NAME... | --gpu-host=ISA) [--tuning=FILE] [--select] "
    "[--header=cpu|gpu|both]"
    " [--checked | --tsan] [--listing] [--lower-only]"
    " [--only=ENTRY [--record-sizes | --autoscheduler=PLUGIN --estimates=FILE]]";

void run(const std::vector<std::string>& words) {
  if (words.size() < 3) throw std::invalid_argument(usage);
  CompileOptions options;
  options.folder = words[1];
  bool selects = false;
  using Value = const std::string&;
  const std::map<std::string, std::function<void(Value)>> flags{
      {"--isa", [&](Value isa) { options.isas.push_back(isa); }},
      {"--gpu-host", [&](Value isa) { options.gpu_host = isa; }},
      {"--tuning", [&](Value path) { options.tuning = read_knob_file(path); }},
      {"--select", [&](Value) { selects = true; }},
      {"--header",
       [&](Value backends) {
         options.header = backends == "cpu"   ? Backends::cpu
                          : backends == "gpu" ? Backends::gpu
                                              : Backends::both;
       }},
      {"--checked", [&](Value) { options.checked = true; }},
      {"--tsan", [&](Value) { options.tsan = true; }},
      {"--listing", [&](Value) { options.listing = true; }},
      {"--lower-only", [&](Value) { options.lower_only = true; }},
      {"--only", [&](Value entry) { options.only = entry; }},
      {"--record-sizes", [&](Value) { options.record_sizes = true; }},
      {"--autoscheduler", [&](Value path) { options.autoscheduler = path; }},
      {"--estimates", [&](Value path) { options.estimates = path; }}};
  for (const std::string& word : std::span(words).subspan(2)) {
    const std::size_t equals = word.find('=');
    const auto flag = flags.find(word.substr(0, equals));
    if (flag == flags.end()) throw std::invalid_argument(usage);
    flag->second(word.substr(equals + 1));
  }
  const std::vector<Kernel> all = kernels();
  const auto kernel = std::ranges::find(all, words[0], &Kernel::name);
  if (kernel == all.end()) throw std::invalid_argument(format("this generator has no kernel $", words[0]));
  (selects ? select_knobs : compile)(*kernel, options);
}

}  // namespace
}  // namespace raglan::gen

int main(int argc, char** argv) try {
  raglan::gen::run({argv + 1, argv + argc});
  return 0;
} catch (const Halide::Error& error) {  // It is not a std::exception.
  std::cerr << error.what() << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

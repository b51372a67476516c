#include "generators/compiler/isas.h"

#include <map>
#include <stdexcept>

#include "generators/interface/text/text.h"

namespace raglan::gen {

const Isa& Isa::named(const std::string& name) {
  using enum schedules::Extension;
  static const std::string avx2 = "x86-64-linux-sse41-avx-avx2-fma-f16c";
  static const std::string avx512 = avx2 + "-avx512-avx512_skylake";
  static const std::map<std::string, Isa> isas{
      {"host", {"host"}},
      {"sse41", {"x86-64-linux-sse41"}},
      {"avx2", {avx2}},
      {"avxvnni", {avx512, avxvnni, "haswell", "+avxvnni"}},
      {"avx512", {avx512}},
      {"avx512vnni", {avx512, avx512vnni, "skylake-avx512", "+avx512vnni"}},
      {"avx512bf16", {avx512, avx512bf16, "skylake-avx512", "+avx512bf16"}},
      {"amx", {avx512 + "-avx512_sapphirerapids", amx, "skylake-avx512", "+amx-int8,+amx-bf16"}},
      {"neon", {"arm-64-linux"}},
      {"dotprod", {"arm-64-linux-arm_dot_prod", dotprod}}};
  const auto found = isas.find(name);
  if (found == isas.end()) throw std::invalid_argument(format("unknown instruction set $", name));
  return found->second;
}

}  // namespace raglan::gen

#include <raglan/io.h>

#include <algorithm>

#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan::io {

std::string_view name_of(Format format) noexcept {
  switch (format) {
    case Format::npy: return "npy";
    case Format::npz: return "npz";
    case Format::safetensors: return "safetensors";
    case Format::paddle: return "paddle";
    case Format::mxnet: return "mxnet";
  }
  return "unknown";
}

Result<Tensor> Contents::only() const noexcept {
  return guarded("Contents::only", [&] {
    if (tensors.size() != 1) {
      refuse(StatusCode::invalid_argument, "there are {} tensors, expected 1", tensors.size());
    }
    return tensors[0];
  });
}

Result<Tensor> Contents::find(std::string_view name) const noexcept {
  return guarded("Contents::find", [&] {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      refuse(StatusCode::invalid_argument, "no tensor has the name {}{}", in_quotes(name),
             did_you_mean(name, {names.begin(), names.end()}));
    }
    return tensors.at(found - names.begin());
  });
}

NamedTensors Contents::by_name() const {
  NamedTensors all;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    all.emplace(i < names.size() ? names[i] : std::to_string(i), tensors[i]);
  }
  return all;
}

}  // namespace raglan::io

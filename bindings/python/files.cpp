// The half of `raglan.io` that takes paths as bytes.
#include <raglan/io.h>

#include "bindings/python/devices.h"
#include "bindings/python/module.h"
#include "runtime/core/wording.h"

namespace raglan::python {
namespace {

nb::dict read_tensors(const nb::bytes& path) {
  const std::string name(path.c_str(), path.size());
  const Context context = cpu_context();
  const NamedTensors read = [&] {
    const nb::gil_scoped_release release;
    return io::read(name, context)->by_name();
  }();
  nb::dict tensors;
  for (const auto& [key, tensor] : read) tensors[to_python(printable(key))] = to_python(tensor);
  return tensors;
}

void write_safetensors(const nb::bytes& path, nb::handle tensors, const nb::dict& metadata) {
  const std::string name(path.c_str(), path.size());
  NamedTensors named = from_python<NamedTensors>({"tensors", tensors});
  for (auto& [key, tensor] : named) tensor = moved_to({}, tensor);
  io::Metadata texts;
  for (const auto [key, value] : metadata) {
    texts[from_python<std::string>({"a key of metadata", key})] =
        from_python<std::string>({"a value of metadata", value});
  }
  const Context context = cpu_context();
  const nb::gil_scoped_release release;
  io::write_safetensors(name, named, texts, context).throw_if_error();
}

}  // namespace

void add_files(nb::module_& module) {
  module.def("read_tensors", read_tensors);
  module.def("write_safetensors", write_safetensors, nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace raglan::python

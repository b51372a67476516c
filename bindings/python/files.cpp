// The C++ side of `raglan.io`. Python encodes each path as bytes before it calls these functions.
#include <raglan/io.h>

#include "bindings/python/callbacks.h"
#include "bindings/python/devices.h"
#include "bindings/python/errors.h"
#include "bindings/python/module.h"
#include "io/formats/formats.h"
#include "io/support/atomic_file.h"

namespace raglan::python {
namespace {

/// Runs `body`, which returns a `Result`, without the GIL. If it fails, this raises its error, or the
/// exception that `zipfile` raised inside it.
auto run_without_gil(const auto& body) {
  auto result = [&] {
    const WithoutGil released;
    return body();
  }();
  if (!result) raise_failure(result.status());
  return *std::move(result);
}

/// Runs `body` without the GIL, and puts the path before the message of any error that it throws.
auto run_on_file(const std::string& path, const auto& body) {
  return run_without_gil([&] { return guarded(path, body); });
}

/// Returns a tensor's name. Bytes that are not UTF-8 become surrogates, as they do in Python's file names.
nb::object name_at(const io::Contents& contents, std::size_t index) {
  const std::string name = contents.names.empty() ? std::to_string(index) : contents.names[index];
  return nb::steal(PyUnicode_DecodeUTF8(name.data(), std::ssize(name), "surrogateescape"));
}

nb::dict dict_of(const io::Contents& contents) {
  nb::dict tensors;
  for (std::size_t i = 0; i < contents.tensors.size(); ++i) {
    tensors[name_at(contents, i)] = to_python(contents.tensors[i]);
  }
  return tensors;
}

nb::dict read_tensors(const nb::bytes& path, bool use_mmap) {
  const std::filesystem::path file = path_of(path);
  const Context context = cpu_context();
  return dict_of(
      run_without_gil([&] { return use_mmap ? io::read_mapped(file, context) : io::read(file, context); }));
}

/// Reads the tensors one at a time, for a file that has an unsupported dtype. A tensor that cannot be read is
/// replaced by the `raglan.Error` that says why.
nb::dict read_each_tensor(const nb::bytes& path) {
  const std::filesystem::path file = path_of(path);
  const Context context = cpu_context();
  io::Source source = run_on_file(file, [&] { return io::Source::open(file); });
  const auto contents_with = [&](std::string_view name) {
    source.wanted = name;
    return run_on_file(file, [&] { return io::read_source(source, file.extension(), context); });
  };
  const io::Contents listing = contents_with("");
  nb::dict tensors;
  for (std::size_t i = 0; i < listing.names.size(); ++i) {
    try {
      tensors[name_at(listing, i)] =
          to_python(io::tensor_named(contents_with(listing.names[i]), listing.names[i]));
    } catch (const nb::python_error& error) {
      if (!error.matches(callbacks().error_type)) throw;
      tensors[name_at(listing, i)] = error.value();
    }
  }
  return tensors;
}

/// Writes the file atomically: it is replaced only after `parts` has yielded all its bytes without raising.
void write_bytes(const nb::bytes& path, const nb::iterable& parts) {
  const std::string name = path_of(path);
  const auto file = run_on_file(name, [&] { return std::make_unique<io::AtomicFile>(name); });
  for (const nb::handle part : parts) {
    const auto bytes = nb::cast<nb::bytes>(part);
    guarded(name, [&] { file->append(std::string_view(bytes.c_str(), bytes.size())); }).throw_if_error();
  }
  guarded(name, [&] { file->commit(); }).throw_if_error();
}

void write_safetensors(const nb::bytes& path, nb::handle tensors, const nb::dict& metadata) {
  const std::string name = path_of(path);
  NamedTensors named = from_python<NamedTensors>({"tensors", tensors});
  for (auto& [key, tensor] : named) tensor = move_to_device({}, tensor);
  io::Metadata texts;
  for (const auto [key, value] : metadata) {
    texts[from_python<std::string>({"a key of metadata", key})] =
        from_python<std::string>({"a value of metadata", value});
  }
  const Context context = cpu_context();
  const WithoutGil released;
  io::write_safetensors(name, named, texts, context).throw_if_error();
}

}  // namespace

void add_files(nb::module_& module) {
  module.def("read_tensors", read_tensors)
      .def("read_each_tensor", read_each_tensor)
      .def("write_bytes", write_bytes);
  module.def("write_safetensors", write_safetensors, nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace raglan::python

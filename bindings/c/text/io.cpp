#include <raglan/c/io.h>
#include <raglan/io.h>

#include "bindings/c/arguments.h"

raglan::io::Contents value_behind(const raglan_file*);

using namespace raglan;

raglan_status raglan_file_read(raglan_file** out, const char* path, const raglan_context* context) {
  return c::call("read",
                 [&] { return c::commit(out, io::read(c::present("path", path), c::context(context))); });
}

void raglan_file_free(raglan_file* file) { delete reinterpret_cast<io::Contents*>(file); }

size_t raglan_file_num_tensors(const raglan_file* file) {
  return file != nullptr ? c::value("file", file).tensors.size() : 0;
}

const raglan_tensor* raglan_file_tensor(const raglan_file* file, size_t index) {
  if (index >= raglan_file_num_tensors(file)) return nullptr;
  return reinterpret_cast<const raglan_tensor*>(&c::value("file", file).tensors[index]);
}

const char* raglan_file_tensor_name(const raglan_file* file, size_t index) {
  if (file == nullptr || index >= c::value("file", file).names.size()) return nullptr;
  return c::value("file", file).names[index].c_str();
}

raglan_status raglan_file_find(raglan_tensor** out, const raglan_file* file, const char* name) {
  return c::call("find",
                 [&] { return c::commit(out, c::value("file", file).find(c::present("name", name))); });
}

raglan_status raglan_read_tensor(raglan_tensor** out, const char* path, const char* name,
                                 const raglan_context* context) {
  return c::call("read_tensor", [&] {
    return c::commit(
        out, io::read_tensor(c::present("path", path), c::present("name", name), c::context(context)));
  });
}

raglan_status raglan_write_npy(const char* path, const raglan_tensor* tensor, const raglan_context* context) {
  return c::call("write_npy", [&] {
    return io::write_npy(c::present("path", path), c::value("tensor", tensor), c::context(context));
  });
}

raglan_status raglan_write_safetensors(const char* path, const char* const* names,
                                       const raglan_tensor* const* tensors, size_t size,
                                       const raglan_context* context) {
  return c::call("write_safetensors", [&] {
    return io::write_safetensors(c::present("path", path),
                                 c::tensors_by_name("tensors", names, tensors, size), {},
                                 c::context(context));
  });
}

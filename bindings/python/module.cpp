#include "bindings/python/module.h"

#include <raglan/version.h>

#include <algorithm>
#include <climits>

#include "bindings/python/devices.h"
#include "bindings/python/errors.h"

namespace raglan::python {
namespace {

void set_num_threads(nb::handle count) {
  const std::int64_t threads = from_python<std::int64_t>({"set_num_threads: n", count});
  const Result<Context> context =
      Context::make({.threads = static_cast<int>(std::clamp<std::int64_t>(threads, INT_MIN, INT_MAX))});
  if (!context) refuse(context.status().code(), "set_num_threads: {}", cause_of(context.status()));
  cpu_context() = *context;
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    set_error(error.status());
  }
}

}  // namespace
}  // namespace raglan::python

NB_MODULE(_core, module) {
  using namespace raglan::python;
  nb::set_leak_warnings(false);  // Other libraries may hold tensors at exit.
  nb::register_exception_translator(translate_error);
  add_callbacks(module);
  add_arrays(module);
  add_capsules(module);
  add_devices(module);
  add_borrowed_threads(module);
  add_lod(module);
  add_tensor(module);
  add_rank_table(module);
  add_initializers(module);
  add_operators(module);
  add_gradients(module);
  add_files(module);
  add_layers(module);
  add_encoder(module);
  add_tokenizer(module);
  module.attr("version") = to_python(raglan::version);
  module.def("set_num_threads", set_num_threads, nb::arg("n"),
             "Sets how many threads later calls use, from any thread. 0 restores the default.");
  module.def(
      "get_num_threads", [] { return cpu_context().threads(); }, "Returns how many threads a call may use.");
}

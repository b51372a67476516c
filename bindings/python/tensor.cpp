#include <bit>

#include "bindings/dlpack.h"
#include "bindings/python/arrays.h"
#include "bindings/python/call.h"
#include "bindings/python/module.h"
#include "bindings/python/storage.h"
#include "runtime/core/lod_levels.h"
#include "runtime/core/tensor_internals.h"
#include "runtime/gpu/tracked_memory.h"

namespace raglan::python {
namespace {

using namespace nb::literals;

void construct(Tensor* self, nb::handle array, nb::handle lod, nb::handle lengths, nb::handle dtype) try {
  Tensor tensor = dtype.is_none()
                      ? from_python<Tensor>({"array", array})
                      : nb::cast<Tensor>(helper("raglan._arrays", "as_dtype")(
                            "array", array, to_python(name_of(from_python<DType>({"dtype", dtype})))));
  if (!lod.is_none() && !lengths.is_none()) {
    refuse(StatusCode::invalid_argument, "give lod or lengths, not both");
  }
  if (!lod.is_none()) tensor = named("lod", tensor.with_lod(from_python<Lod>({"lod", lod})));
  if (!lengths.is_none()) tensor = named("lengths", tensor.with_lod(lod_of_lengths(lengths)));
  check_storage("array", tensor);
  forbid_resize(tensor);
  new (self) Tensor(std::move(tensor));
} catch (const Error&) {
  throw Error(current_failure("Tensor"));
}

std::int64_t length_of(const Tensor& tensor) {
  if (tensor.rank() == 0) throw nb::type_error("a tensor of rank 0 has no items");
  return item_count(tensor);
}

/// Entries `begin..end-1` of the outermost level, with the levels from `first_level` inward.
Tensor entries_of(const Tensor& tensor, std::int64_t begin, std::int64_t end, int first_level) {
  const Lod& lod = tensor.lod();
  const std::int64_t first = first_row(lod, 0, begin);
  const Shape shape = with_rows(tensor.shape(), first_row(lod, 0, end) - first);
  Lod kept;
  if (first_level < lod.depth()) {
    LodBuilder builder(lod.depth() - first_level);
    const auto at = [&](std::int64_t entry) { return first_level == 0 ? entry : lod.offsets(0)[entry]; };
    builder.append(lod, first_level, at(begin), at(end));
    kept = std::move(builder).finish();
  }
  const Strides& strides = TensorInternals::strides(tensor);
  return TensorInternals::view(tensor, {tensor.dtype(), shape, kept}, strides,
                               shape.elements() == 0 ? 0 : first * strides[0]);
}

Tensor row_of(const Tensor& tensor, std::int64_t row) {
  Strides strides{};
  std::ranges::copy(tensor.strides().subspan(1), strides.begin());
  const Shape shape(IntList(tensor.shape()).subspan(1));
  return TensorInternals::view(tensor, {tensor.dtype(), shape}, strides,
                               shape.elements() == 0 ? 0 : row * tensor.strides()[0]);
}

Tensor item_of(const Tensor& tensor, nb::handle key) {
  const std::int64_t count = length_of(tensor);
  if (nb::isinstance<nb::slice>(key)) {
    const auto [begin, end, step, size] = nb::borrow<nb::slice>(key).compute(count);
    if (step == 1) return entries_of(tensor, begin, begin + static_cast<std::int64_t>(size), 0);
  }
  if (PyIndex_Check(key.ptr()) == 0) {
    throw nb::type_error(
        "a tensor's index is an integer, or a slice with a step of 1; raglan.slice and numpy() do more");
  }
  const Py_ssize_t given = PyNumber_AsSsize_t(key.ptr(), PyExc_IndexError);
  if (given == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  const std::int64_t index = given < 0 ? given + count : given;
  if (index < 0 || index >= count) {
    throw nb::index_error(format("index {} is outside {} item{s}", given, count).c_str());
  }
  return tensor.lod().empty() ? row_of(tensor, index) : entries_of(tensor, index, index + 1, 1);
}

Tensor clone(const Tensor& shared) {
  // Without the GIL, another thread may give that handle a new LoD.
  const Tensor tensor = shared;  // NOLINT(performance-unnecessary-copy-initialization)
  check_storage("the tensor", tensor);
  const Context context = context_on(tensor.device());
  const WithoutGil released;
  return tensor.clone(context).value();
}

nb::tuple dlpack_device(Device device) {
  const DLDevice described = dlpack::describe(device);
  return nb::make_tuple(static_cast<int>(described.device_type), described.device_id);
}

/// DLPack's rule: the consumer's stream must wait for ours, unless it is -1. None is the legacy default one.
void hand_over(const Tensor& tensor, nb::handle stream) {
  const std::int64_t number = stream.is_none() ? 1 : from_python<std::int64_t>({"stream", stream});
  if (number == 0 || number < -1) {
    throw nb::buffer_error("stream is ambiguous; give 1 or 2 for a default stream, or -1");
  }
  gpu::TrackedMemory* const memory = gpu::TrackedMemory::of(tensor);
  if (memory == nullptr) return;
  const Context context = context_on(tensor.device());
  const WithoutGil released;
  gpu::require_valid(context, tensor);
  std::optional<gpu::Stream> of_consumer;
  if (number != -1) of_consumer = number == 1 ? nullptr : std::bit_cast<void*>(number);
  memory->record_export(of_consumer);
}

/// PyTorch ignores DLPack's read-only flag, and the protocol has no way to ask a consumer whether it obeys.
bool is_called_by_pytorch() {
  PyObject* const globals = PyEval_GetGlobals();
  const nb::handle module = globals != nullptr ? PyDict_GetItemString(globals, "__name__") : nullptr;
  return module && std::string_view(nb::str(module).c_str()).starts_with("torch.");
}

nb::object to_dlpack(const Tensor& given, nb::handle stream, nb::handle max_version, nb::handle dl_device,
                     nb::handle copy) {
  const bool stays = dl_device.is_none() || dl_device.equal(dlpack_device(given.device()));
  if (!stays && (!dl_device.equal(dlpack_device({})) || copy.is(Py_False))) {
    throw nb::buffer_error(
        format("the tensor is on {}, and can only be copied to the CPU", given.device()).c_str());
  }
  check_storage("the tensor", given);
  const bool copies = copy.is_none() ? given.is_read_only() && is_called_by_pytorch() : copy.is(Py_True);
  const Tensor tensor = !stays ? moved_to({}, given) : copies ? clone(given) : given;
  if (tensor.device().kind == DeviceKind::opencl) {
    throw nb::buffer_error("OpenCL's memory cannot be shared; use to('cpu')");
  }
  if (tensor.device().kind == DeviceKind::cuda) {
    hand_over(tensor, stream);
  } else if (!stream.is_none()) {
    throw nb::buffer_error("a tensor on the CPU has no stream");
  }
  return to_capsule(tensor, !max_version.is_none() && nb::cast<int>(max_version[0]) >= 1);
}

nb::tuple tuple_of(std::span<const std::int64_t> values) {
  nb::list list;
  for (const std::int64_t value : values) list.append(value);
  return nb::tuple(list);
}

nb::object with_digits(const Tensor& tensor, int digits) {
  check_storage("the tensor", tensor);
  std::ostringstream text;
  text.precision(digits);
  text << tensor;
  return to_python(text.str());
}

}  // namespace

void add_tensor(nb::module_& module) {
  auto type = public_class<Tensor>(
      module, "Tensor", R"(Elements of one dtype, and perhaps a LoD that divides the rows into sequences.

It views `array` where it can, and keeps it alive: a NumPy array, a PyTorch tensor (jagged ones too), an
Arrow array, or anything with DLPack or the buffer protocol. A list of arrays becomes one sequence each.
`lod` has offsets and `lengths` their differences: one level, or a list of levels from the outermost.
Another `dtype` than its own makes a copy.)");
  type.def("__init__", construct, "array"_a.none(), "lod"_a = nb::none(), nb::kw_only(),
           "lengths"_a = nb::none(), "dtype"_a = nb::none());

  type.def_prop_ro("shape", [](const Tensor& self) { return tuple_of(self.shape()); })
      .def_prop_ro(
          "strides", [](const Tensor& self) { return tuple_of(self.strides()); }, "In elements.")
      .def_prop_ro("ndim", &Tensor::rank)
      .def_prop_ro("size", &Tensor::elements)
      .def_prop_ro("dtype",
                   [](const Tensor& self) {
                     return helper("raglan._types", "DType")(to_python(name_of(self.dtype())));
                   })
      .def_prop_ro(
          "lod", [](const Tensor& self) { return self.lod(); }, "It has no levels if the tensor is dense.")
      .def_prop_ro("device", [](const Tensor& self) { return to_python(to_string(self.device())); })
      .def_prop_ro("is_contiguous", &Tensor::is_contiguous)
      .def_prop_ro("is_read_only", &Tensor::is_read_only);

  type.def("__len__", length_of)
      .def("__getitem__", item_of)
      .def("__iter__", [](nb::handle self) { return nb::steal(PySeqIter_New(self.ptr())); })
      .def("__str__", [](const Tensor& self) { return with_digits(self, 6); })
      .def("__repr__",
           [](const Tensor& self) {
             check_storage("the tensor", self);
             return to_python("<raglan.Tensor " + to_string(self) + ">");
           })
      .def("copy", clone, "A contiguous copy, with the same LoD.")
      .def(
          "to",
          [](const Tensor& self, nb::handle device) {
            return moved_to(from_python<Device>({"device", device}), self);
          },
          "device"_a,
          "A copy on that device, such as 'cuda' or 'cpu', or the same elements if they are there.")
      .def("__dlpack__", to_dlpack, nb::kw_only(), "stream"_a = nb::none(), "max_version"_a = nb::none(),
           "dl_device"_a = nb::none(), "copy"_a = nb::none())
      .def("__dlpack_device__", [](const Tensor& self) { return dlpack_device(self.device()); });
  module.def("with_digits", with_digits);
  // Unlike the constructor, this leaves a PyTorch tensor resizable, so it is for views that last one call.
  module.def("with_lengths", [](nb::handle values, nb::handle lengths) {
    return named("lengths", from_python<Tensor>({"values", values}).with_lod(lod_of_lengths(lengths)));
  });
}

}  // namespace raglan::python

// The class `Tensor`. `_methods.py`, `_indexing.py` and `_operators.py` add the methods that are written in
// Python.
#include <ranges>

#include "bindings/python/callbacks.h"
#include "bindings/python/capsules.h"
#include "bindings/python/devices.h"
#include "bindings/python/module.h"
#include "bindings/python/storage.h"
#include "runtime/core/lod_levels.h"
#include "runtime/core/tensor_internals.h"

namespace raglan::python {
namespace {

using namespace nb::literals;

void construct(Tensor* self, nb::handle array, nb::handle lod, nb::handle lengths, nb::handle dtype) try {
  Tensor tensor = dtype.is_none()
                      ? from_python<Tensor>({"array", array})
                      : callbacks().as_dtype("array", array, from_python<DType>({"dtype", dtype}));
  if (!lod.is_none() && !lengths.is_none()) {
    refuse(StatusCode::invalid_argument, "give lod or lengths, not both");
  }
  if (!lod.is_none()) tensor = named("lod", tensor.with_lod(from_python<Lod>({"lod", lod})));
  if (!lengths.is_none()) tensor = named("lengths", tensor.with_lod(lod_of_lengths(lengths)));
  check_storage("array", tensor);
  make_non_resizable(tensor);
  new (self) Tensor(std::move(tensor));
} catch (const Error&) {
  throw Error(current_failure("Tensor"));
}

std::int64_t length_of(const Tensor& tensor) {
  if (tensor.rank() == 0) throw nb::type_error("a tensor of rank 0 has no items");
  return item_count(tensor);
}

/// Returns a view of entries `begin..end-1` of the outermost LoD level. The view has the levels from
/// `first_level` inward.
Tensor entries_of(const Tensor& tensor, std::int64_t begin, std::int64_t end, int first_level) {
  const Lod& lod = tensor.lod();
  const std::int64_t first = FirstRows(lod, 0)[begin];
  const Shape shape = with_rows(tensor.shape(), FirstRows(lod, 0)[end] - first);
  Lod sliced_lod;
  if (first_level < lod.depth()) {
    LodBuilder builder(lod.depth() - first_level);
    const auto at = [&](std::int64_t entry) { return first_level == 0 ? entry : lod.offsets(0)[entry]; };
    builder.append(lod, first_level, at(begin), at(end));
    sliced_lod = std::move(builder).finish();
  }
  const Strides& strides = TensorInternals::strides(tensor);
  return TensorInternals::view(tensor, {tensor.dtype(), shape, sliced_lod}, strides,
                               shape.elements() == 0 ? 0 : first * strides[0]);
}

Tensor row_of(const Tensor& tensor, std::int64_t row) {
  Strides strides{};
  std::ranges::copy(tensor.strides().subspan(1), strides.begin());
  const Shape shape(IntList(tensor.shape()).subspan(1));
  return TensorInternals::view(tensor, {tensor.dtype(), shape}, strides,
                               shape.elements() == 0 ? 0 : row * tensor.strides()[0]);
}

/// `key` is an integer, or a slice with a step of 1.
Tensor item_of(const Tensor& tensor, nb::handle key) {
  const std::int64_t count = length_of(tensor);
  if (nb::isinstance<nb::slice>(key)) {
    const auto [begin, end, step, size] = nb::borrow<nb::slice>(key).compute(count);
    return entries_of(tensor, begin, begin + static_cast<std::int64_t>(size), 0);
  }
  const Py_ssize_t requested = PyNumber_AsSsize_t(key.ptr(), PyExc_IndexError);
  if (requested == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  const std::int64_t index = requested < 0 ? requested + count : requested;
  if (index < 0 || index >= count) {
    throw nb::index_error(format("index {} is outside {} item{s}", requested, count).c_str());
  }
  return tensor.lod().empty() ? row_of(tensor, index) : entries_of(tensor, index, index + 1, 1);
}

/// `raglan/_indexing.py` makes sure that the view stays inside the tensor.
Tensor strided_view(const Tensor& tensor, nb::handle sizes, nb::handle steps, std::int64_t offset) {
  using Integers = std::vector<std::int64_t>;
  const Shape shape =
      checked_shape("the result's shape", from_python<Integers>({"shape", sizes}), tensor.dtype());
  Strides strides{};
  std::ranges::copy(from_python<Integers>({"strides", steps}) | std::views::take(max_rank), strides.begin());
  return TensorInternals::view(tensor, {tensor.dtype(), shape}, strides, shape.elements() == 0 ? 0 : offset);
}

nb::tuple tuple_of(std::span<const std::int64_t> values) {
  nb::list list;
  for (const std::int64_t value : values) list.append(value);
  return nb::tuple(list);
}

nb::object format_tensor(const Tensor& tensor, int digits) {
  check_storage("the tensor", tensor);
  std::ostringstream text;
  text.precision(digits);
  text << tensor;
  return to_python(text.str());
}

}  // namespace

void add_tensor(nb::module_& module) {
  auto type = public_class<Tensor>(
      module, "Tensor", R"(An array of one dtype, with an optional LoD that divides its rows into sequences.

`array` is a NumPy array, a PyTorch tensor (dense or jagged), an Arrow array, or any object with DLPack or the
buffer protocol. The tensor views it where possible, and keeps it alive. In a list of arrays, each array
becomes one sequence.
`lod` gives the offsets of the sequences, and `lengths` gives their lengths instead. Either takes one level,
or a list of levels with the outermost first. A `dtype` other than that of `array` makes a copy.)");
  type.def("__init__", construct, "array"_a.none(), "lod"_a = nb::none(), nb::kw_only(),
           "lengths"_a = nb::none(), "dtype"_a = nb::none());

  type.def_prop_ro("shape", [](const Tensor& self) { return tuple_of(self.shape()); })
      .def_prop_ro(
          "strides", [](const Tensor& self) { return tuple_of(self.strides()); },
          "The strides, counted in elements.")
      .def_prop_ro("ndim", &Tensor::rank)
      .def_prop_ro("size", &Tensor::elements)
      .def_prop_ro("dtype",
                   [](const Tensor& self) {
                     return call_python(callbacks().dtype_type, to_python(name_of(self.dtype())));
                   })
      .def_prop_ro(
          "lod", [](const Tensor& self) { return self.lod(); },
          "The LoD, which has no levels if the tensor is dense.")
      .def_prop_ro("device", [](const Tensor& self) { return to_python(to_string(self.device())); })
      .def_prop_ro("is_contiguous", &Tensor::is_contiguous)
      .def_prop_ro("is_read_only", &Tensor::is_read_only);

  type.def("__len__", length_of)
      .def("__iter__", [](nb::handle self) { return nb::steal(PySeqIter_New(self.ptr())); })
      .def("__str__", [](const Tensor& self) { return format_tensor(self, 6); })
      .def("__repr__",
           [](const Tensor& self) {
             check_storage("the tensor", self);
             return to_python("<raglan.Tensor " + to_string(self) + ">");
           })
      .def("copy", clone, "Returns a contiguous copy, with the same LoD.")
      .def(
          "to",
          [](const Tensor& self, nb::handle device) {
            return move_to_device(from_python<Device>({"device", device}), self);
          },
          "device"_a,
          "Returns a copy on `device`, such as 'cuda' or 'cpu', or a view if the tensor is already there.")
      .def("__dlpack__", to_dlpack, nb::kw_only(), "stream"_a = nb::none(), "max_version"_a = nb::none(),
           "dl_device"_a = nb::none(), "copy"_a = nb::none())
      .def("__dlpack_device__", [](const Tensor& self) { return dlpack_device(self.device()); });
  module.def("format_tensor", format_tensor);
  module.def("item_of", item_of);
  module.def("strided_view", strided_view);
  // Unlike the constructor, this leaves a PyTorch tensor resizable, so its result must last only one call.
  module.def("with_lengths", [](nb::handle values, nb::handle lengths) {
    return named("lengths", from_python<Tensor>({"values", values}).with_lod(lod_of_lengths(lengths)));
  });
}

}  // namespace raglan::python

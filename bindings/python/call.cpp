#include "bindings/python/call.h"

#include <raglan/ops/fill_constant.h>

#include "runtime/core/element.h"
#include "runtime/core/wording.h"

namespace raglan::python {
namespace {

[[noreturn, gnu::cold]] void raise_type_error(const Function& function, std::string_view pattern,
                                              const auto&... values) {
  PyErr_SetString(PyExc_TypeError, format("{}() {}", function.name, format(pattern, values...)).c_str());
  throw nb::python_error();
}

std::size_t index_of(const Function& function, PyObject* keyword) {
  const auto interned = std::ranges::find(function.keywords, keyword);
  if (interned != function.keywords.end()) return interned - function.keywords.begin();
  const std::string word = from_python<std::string>({"a keyword", keyword});
  const auto found = std::ranges::find(function.parameters, word);
  if (found == function.parameters.end()) {
    raise_type_error(function, "got an unexpected keyword argument {}{}", in_quotes(word),
                     did_you_mean(word, function.parameters));
  }
  return found - function.parameters.begin();
}

/// Returns the Python object for an output that has been written. A `Tensor` that the caller passed as the
/// destination is returned itself, and takes the LoD of the result.
nb::object finish_output(nb::handle destination, Tensor&& tensor) {
  try {
    finish_if_shared(tensor);
  } catch (const Error& error) {
    raise_failure(error.status());  // The message already names the operator that was refused.
  }
  if (!nb::isinstance<Tensor>(destination)) return to_python(std::move(tensor));
  nb::cast<Tensor&>(destination) = std::move(tensor);
  return nb::borrow(destination);
}

/// Restores the exception, and puts the function's name before the message of a `raglan.Error`. A callback
/// cannot add the name itself, because it does not know which function called it.
void reraise_with_name(const Function& function, nb::python_error& error) noexcept try {
  if (error.matches(callbacks().error_type)) {
    const nb::str prefix = nb::str("{}: ").format(function.name);
    const nb::str message(error.value());
    if (!nb::cast<bool>(message.attr("startswith")(prefix))) {
      error.value().attr("args") = nb::make_tuple(prefix + message);
    }
  }
  error.restore();
} catch (...) {
  error.restore();
}

}  // namespace

Call::Call(const Function& function, PyObject* const* arguments, std::size_t count, PyObject* keywords)
    : function_(function) {
  if (count > function.positional) {
    raise_type_error(function, "takes {} positional argument{s} but got {}; give the others by keyword: {}",
                     function.positional, count,
                     listed({function.parameters.begin() + static_cast<std::ptrdiff_t>(function.positional),
                             function.parameters.end()}));
  }
  std::copy_n(arguments, count, objects_.begin());
  for (Py_ssize_t i = 0; keywords != nullptr && i < PyTuple_GET_SIZE(keywords); ++i) {
    const std::size_t index = index_of(function, PyTuple_GET_ITEM(keywords, i));
    if (objects_[index] != nullptr) raise_type_error(function, "got {} twice", function.parameters[index]);
    objects_[index] = arguments[count + i];
  }
  for (std::size_t index = count; index < function.required; ++index) {
    if (objects_[index] == nullptr) {
      raise_type_error(function, "needs the argument {}", function.parameters[index]);
    }
  }
  if (function.axis && has(*function.axis)) check_axis(*function.axis);
}

void Call::check_axis(int axis) const {
  for (int index = 0; index < axis; ++index) {
    // A small call cannot afford the callback, so tensors and NumPy arrays are ruled out here.
    const auto [name, object] = argument_at(index);
    if (has(index) && PyObject_CheckBuffer(object.ptr()) == 0 && !nb::isinstance<Tensor>(object)) {
      callbacks().check_axis(name, object, objects_[axis]);
    }
  }
}

Tensor Call::destination_or_new(int index, const TensorSpec& spec, std::optional<Device> device) {
  if (is_destination(index)) return destination<Tensor>(index);
  objects_[index] = Py_None;
  return without_subject(Tensor::empty(spec, context_on(device.value_or(device_.value_or(Device())))));
}

std::optional<DType> Call::dtype_for_numbers(int index, int other) {
  if (!is_numbers(objects_[index]) || !has(other)) return std::nullopt;
  const Tensor operand = borrowed_tensor(argument_at(other), std::nullopt);
  infer_device(operand);
  return is_numbers(objects_[other]) && !is_float(operand.dtype()) ? std::nullopt
                                                                   : std::optional(operand.dtype());
}

Tensor Call::on_device(const Tensor& numbers) const {
  return run([&](const Context& context) {
    if (numbers.rank() > 0) return numbers.to_device(context);
    return fill_constant({}, numbers.dtype(), read_element(numbers.data(), numbers.dtype()), context);
  });
}

nb::object Call::written(int index, Tensor&& tensor) const {
  return finish_output(objects_[index], std::move(tensor));
}

nb::object Call::written(int index, TensorList tensors) const {
  nb::list results;
  const nb::tuple destinations(objects_[index]);
  for (Tensor& tensor : tensors) {
    // Another thread may have shortened the list.
    const nb::handle destination =
        results.size() < destinations.size() ? nb::handle(destinations[results.size()]) : nb::none();
    results.append(finish_output(destination, std::move(tensor)));
  }
  return results;
}

PyObject* invoke(const Function& function, PyObject* const* arguments, Py_ssize_t count,
                 PyObject* keywords) noexcept {
  try {
    Call call(function, arguments, count, keywords);
    return function.body(call).release().ptr();
  } catch (nb::python_error& error) {
    reraise_with_name(function, error);
  } catch (...) {
    set_error(current_failure(function.name));
  }
  return nullptr;
}

nb::object make_function(Function& function, VectorCall entry) {
  if (function.parameters.size() > Function::max_parameters) throw std::length_error(function.name);
  for (const std::string_view name : function.parameters) {
    if (name == "axis") function.axis = static_cast<int>(function.keywords.size());
    function.keywords.push_back(PyUnicode_InternFromString(std::string(name).c_str()));
  }
  function.definition = {function.name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(entry)),
                         METH_FASTCALL | METH_KEYWORDS, function.doc};
  nb::object result = nb::steal(PyCFunction_NewEx(&function.definition, nullptr, nb::str("raglan").ptr()));
  if (!result) throw nb::python_error();
  return result;
}

}  // namespace raglan::python

#include "bindings/python/call.h"

#include <raglan/ops/fill_constant.h>

#include "runtime/core/element.h"
#include "runtime/core/wording.h"

namespace raglan::python {
namespace {

std::optional<nb::python_error>& callback_error() {
  thread_local std::optional<nb::python_error> error;
  return error;
}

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

/// One of the caller's tensors comes back itself, with the LoD of the result.
nb::object updated(nb::handle destination, Tensor&& tensor) {
  try {
    finish_if_shared(tensor);
  } catch (const Error& late) {
    raise_failure(late.status());  // It already names the operator that was refused.
  }
  if (!nb::isinstance<Tensor>(destination)) return to_python(std::move(tensor));
  nb::cast<Tensor&>(destination) = std::move(tensor);
  return nb::borrow(destination);
}

/// A helper in Python does not know which function it refuses for.
void raise_again(const Function& function, nb::python_error& error) noexcept try {
  if (error.matches(helper("raglan._types", "Error").function)) {
    const nb::str subject = nb::str("{}: ").format(function.name);
    const nb::str message(error.value());
    if (!nb::cast<bool>(message.attr("startswith")(subject))) {
      error.value().attr("args") = nb::make_tuple(subject + message);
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
}

Tensor Call::destination_or_new(int index, const TensorSpec& spec, std::optional<Device> device) {
  if (is_place(index)) return destination<Tensor>(index);
  objects_[index] = Py_None;
  return without_subject(Tensor::empty(spec, context_on(device.value_or(device_.value_or(Device())))));
}

std::optional<DType> Call::dtype_for_numbers(int index, int other) {
  if (!is_numbers(objects_[index]) || !has(other)) return std::nullopt;
  const Tensor model = borrowed_tensor(given(other), std::nullopt);
  follow(model);
  return is_numbers(objects_[other]) && !is_float(model.dtype()) ? std::nullopt
                                                                 : std::optional(model.dtype());
}

Tensor Call::on_device(const Tensor& numbers) const {
  return run([&](const Context& context) {
    if (numbers.rank() > 0) return numbers.to_device(context);
    return fill_constant({}, numbers.dtype(), read_element(numbers.data(), numbers.dtype()), context);
  });
}

nb::object Call::written(int index, Tensor&& tensor) const {
  return updated(objects_[index], std::move(tensor));
}

nb::object Call::written(int index, TensorList tensors) const {
  nb::list results;
  const nb::tuple destinations(objects_[index]);
  for (Tensor& tensor : tensors) {
    // Another thread may have shortened the list.
    const nb::handle destination =
        results.size() < destinations.size() ? nb::handle(destinations[results.size()]) : nb::none();
    results.append(updated(destination, std::move(tensor)));
  }
  return results;
}

void raise_failure(const Status& status) {
  if (auto raised = std::exchange(callback_error(), std::nullopt)) {
    raised->restore();
  } else {
    set_error(status);
  }
  throw nb::python_error();
}

void keep_callback_error(nb::python_error error) { callback_error().emplace(std::move(error)); }

void set_error(const Status& status) noexcept try {
  const Helper type = helper("raglan._types", "Error");
  PyErr_SetObject(type.function.ptr(),
                  type(to_python(printable(status.message())), to_python(name_of(status.code()))).ptr());
} catch (nb::python_error& error) {
  error.restore();
} catch (...) {
  PyErr_NoMemory();
}

PyObject* invoke(const Function& function, PyObject* const* arguments, Py_ssize_t count,
                 PyObject* keywords) noexcept {
  try {
    Call call(function, arguments, count, keywords);
    return function.body(call).release().ptr();
  } catch (nb::python_error& error) {
    raise_again(function, error);
  } catch (...) {
    set_error(current_failure(function.name));
  }
  return nullptr;
}

nb::object function_of(Function& function, VectorCall entry) {
  if (function.parameters.size() > Function::most_parameters) throw std::length_error(function.name);
  for (const std::string_view name : function.parameters) {
    function.keywords.push_back(PyUnicode_InternFromString(std::string(name).c_str()));
  }
  function.definition = {function.name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(entry)),
                         METH_FASTCALL | METH_KEYWORDS, function.doc};
  nb::object made = nb::steal(PyCFunction_NewEx(&function.definition, nullptr, nb::str("raglan").ptr()));
  if (!made) throw nb::python_error();
  return made;
}

}  // namespace raglan::python

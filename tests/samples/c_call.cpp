#include "tests/samples/c_call.h"

#include "bindings/c/arguments.h"
#include "bindings/dlpack.h"

namespace raglan::test {
namespace {

using registry::Form;

void require(raglan_status status) {
  if (status != RAGLAN_OK) throw Error({StatusCode(status), raglan_last_error()});
}

template <class T>
const T* find(const std::map<std::string, registry::Value>& values, const std::string& name) {
  const auto found = values.find(name);
  return found != values.end() ? std::get_if<T>(&found->second) : nullptr;
}

}  // namespace

raglan_tensor* CCall::handle_of(const Tensor& tensor) {
  raglan_lod* lod = nullptr;
  for (int level = 0; level < tensor.lod().depth(); ++level) {
    const std::span<const std::int64_t> offsets = tensor.lod().offsets(level);
    require(raglan_lod_from_offsets64(&lod, lod, offsets.data(), offsets.size()));
    keep(lod, raglan_lod_free);
  }
  const DLTensor dl = dlpack::describe(tensor);
  raglan_tensor* view = nullptr;
  require(raglan_tensor_view(&view, &dl, lod, tensor.is_read_only()));
  return keep(view, raglan_tensor_free);
}

void* CCall::handle_of(const registry::Value& value) {
  if (const auto* tensor = std::get_if<Tensor>(&value)) return handle_of(*tensor);
  if (const auto* table = std::get_if<RankTable>(&value)) return keep(std::make_shared<RankTable>(*table));
  std::vector<const raglan_tensor*> tensors;
  for (const Tensor& tensor : tensors_in(value)) tensors.push_back(handle_of(tensor));
  raglan_tensor_list* list = nullptr;
  require(raglan_tensor_list_make(&list, tensors.data(), tensors.size()));
  return keep(list, raglan_tensor_list_free);
}

void CCall::read(const std::string& name, const raglan_tensor*& tensor) {
  if (const auto* given = find<Tensor>(call_.inputs, name)) tensor = handle_of(*given);
}

void CCall::read(const std::string& name, const raglan_tensor_list*& list) {
  if (find<TensorList>(call_.inputs, name) != nullptr) {
    list = static_cast<raglan_tensor_list*>(handle_of(call_.inputs.at(name)));
  }
}

void CCall::read(const std::string& name, const raglan_rank_table*& table) const {
  table = reinterpret_cast<const raglan_rank_table*>(find<RankTable>(call_.inputs, name));
}

void CCall::read(const std::string& name, const raglan_initializer*& initializer) {
  initializer = reinterpret_cast<const raglan_initializer*>(attr<Initializer>(name));
}

void CCall::read(const std::string& name, const char*& text) const {
  if (const auto* given = attr<std::string>(name)) text = given->c_str();
}

void CCall::read(const std::string& name, const std::int64_t*& items, std::size_t& size) {
  const auto* given = attr<std::vector<Scalar>>(name);
  if (given == nullptr) return;
  auto* list = keep(std::make_shared<std::vector<std::int64_t>>(size = given->size()));
  std::ranges::transform(*given, list->begin(), &Scalar::integer);
  items = list->data();
}

void CCall::read(const std::string& name, raglan_scalar& number) const {
  if (const auto* given = attr<Scalar>(name)) {
    number = given->is_integer() ? raglan_integer(given->integer()) : raglan_real(given->real());
  }
}

void CCall::read(const std::string& name, double& number) const {
  if (const auto* given = attr<Scalar>(name)) number = given->real();
}

void CCall::read(const std::string& name, std::int32_t& choice) const {
  if (const auto* number = attr<Scalar>(name)) choice = static_cast<std::int32_t>(number->integer());
  if (const auto* word = attr<std::string>(name)) {
    const decl::Choices* choices = variant_.attr(name)->choices;
    choice = choices != nullptr ? choices->number_of(*word)
                                : static_cast<int>(registry::checked_dtype(name, *word));
  }
}

int CCall::extra_output() const {
  int number = 0;
  for (const decl::Output& output : variant_.op->outputs) {
    if (!output.optional) continue;
    ++number;
    const auto* word = output.only_when ? attr<std::string>(output.only_when->attr) : nullptr;
    const bool exists =
        !output.only_when || (word != nullptr && std::ranges::count(output.only_when->values, *word) != 0);
    if (form_ == Form::into ? call_.outputs.contains(output.name) : exists) return number;
  }
  return 0;
}

int CCall::enter() const {
  const int function = static_cast<int>(form_) + 3 * extra_output();
  on_entry();
  return function;
}

registry::Value CCall::value_of(const decl::Output& output, void* handle) {
  const auto take = [&]<class Handle>(void (*free)(Handle*)) -> registry::Value {
    auto* typed = static_cast<Handle*>(handle);
    return c::value(output.name, form_ == Form::into ? typed : keep(typed, free));
  };
  const bool is_list = output.kind == decl::Kind::tensor_list;
  if (form_ == Form::spec) return is_list ? take(raglan_spec_list_free) : take(raglan_spec_free);
  if (output.kind == decl::Kind::rank_table) return take(raglan_rank_table_free);
  return is_list ? take(raglan_tensor_list_free) : take(raglan_tensor_free);
}

raglan_status CCall::invoke(Form form) {
  form_ = form;
  results_ = {};
  const std::vector<decl::Output>& outputs = variant_.op->outputs;
  if (form != Form::into) call_.outputs.clear();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto given = call_.outputs.find(outputs[i].name);
    if (given != call_.outputs.end()) results_.at(i) = handle_of(given->second);
  }
  const raglan_status status = call_in_c(variant_.name(), *this);
  on_exit();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (results_.at(i) != nullptr) call_.outputs[outputs[i].name] = value_of(outputs[i], results_.at(i));
  }
  return status;
}

}  // namespace raglan::test

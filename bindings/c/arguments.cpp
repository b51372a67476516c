#include "bindings/c/arguments.h"

#include "runtime/core/wording.h"

namespace raglan::c {
namespace {

Status& last_failure() {
  thread_local Status failure;
  return failure;
}

}  // namespace

raglan_status report(const Status& status) noexcept {
  if (!status.ok()) last_failure() = status;
  return static_cast<raglan_status>(status.code());
}

std::uint32_t checked_fields(std::uint32_t given, std::uint32_t known) {
  if (given == 0) {
    refuse(StatusCode::invalid_argument,
           "options.fields is 0; start from the macro that is named after its type, such as "
           "RAGLAN_CONTEXT_OPTIONS for raglan_context_options");
  }
  if (given > known) {
    refuse(StatusCode::unsupported, "options has {} fields, but this version of the library knows {}", given,
           known);
  }
  return given;
}

std::uint8_t checked_choice(std::string_view name, std::int32_t given, int count) {
  if (given < 0 || given >= count) {
    refuse(StatusCode::invalid_argument, "{} is {}, expected one of its constants, 0 to {}", name, given,
           count - 1);
  }
  return static_cast<std::uint8_t>(given);
}

std::vector<std::int64_t> integers(std::string_view name, const std::int64_t* items, std::size_t size) {
  return {items, items + list(name, items, size).size()};
}

std::vector<std::string> texts(std::string_view name, const char* const* items, std::size_t size) {
  return vector<std::string>(name, items, size, present<const char>);
}

std::vector<Initializer> initializers(std::string_view name, const raglan_initializer* const* items,
                                      std::size_t size) {
  return vector<Initializer>(name, items, size, value<raglan_initializer>);
}

init::ConstantValue constant(std::string_view name, const raglan_scalar* number,
                             const raglan_tensor* tensor) {
  if (number != nullptr && tensor != nullptr) {
    refuse(StatusCode::invalid_argument, "give {} or {}_tensor, not both", name, name);
  }
  if (number != nullptr) return scalar(*number);
  return tensor != nullptr ? init::ConstantValue(value(name, tensor)) : init::ConstantValue();
}

NamedTensors tensors_by_name(std::string_view name, const char* const* names,
                             const raglan_tensor* const* tensors, std::size_t size) {
  const TensorList values = vector<Tensor>(name, tensors, size, value<raglan_tensor>);
  NamedTensors all;
  for (const std::string& key : texts(format("{}_names", name), names, size)) {
    if (!all.emplace(key, values[all.size()]).second) {
      refuse(StatusCode::invalid_argument, "{} has the name {} twice", name, in_quotes(key));
    }
  }
  return all;
}

}  // namespace raglan::c

// NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a message ends in a null character.
const char* raglan_last_error() { return raglan::c::last_failure().message().data(); }

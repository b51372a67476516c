// Calls any operator through the C interface. `emit_c_calls` generates the part that knows each operator's C
// functions.
#pragma once

#include <raglan/c_api.h>

#include <array>
#include <functional>
#include <memory>
#include <optional>

#include "tests/samples/sample.h"

namespace raglan::test {

class CCall {
 public:
  /// A choice or a dtype that is given as a number is passed as it is. An argument that is left out is null
  /// or 0.
  CCall(const Variant& variant, registry::Call& call, const raglan_context* context)
      : context(context), variant_(variant), call_(call) {}

  /// This works like `registry::invoke`. Only `Form::into` can leave out an optional output that exists.
  raglan_status invoke(registry::Form form);

  /// These run just before and just after the C function.
  std::function<void()> on_entry = [] {}, on_exit = [] {};
  /// If this is set, it replaces the true number of members in the options.
  std::optional<std::uint32_t> fields;
  const raglan_context* context;

  // The generated code calls these.

  void read(const std::string& name, const raglan_tensor*& tensor);
  void read(const std::string& name, const raglan_tensor_list*& list);
  void read(const std::string& name, const raglan_rank_table*& table) const;
  void read(const std::string& name, const raglan_initializer*& initializer);
  void read(const std::string& name, const char*& text) const;
  void read(const std::string& name, const std::int64_t*& items, std::size_t& size);
  void read(const std::string& name, raglan_scalar& number) const;
  void read(const std::string& name, std::int32_t& choice) const;
  void read(const std::string& name, double& number) const;
  void read(const std::string& name, std::integral auto& number) const {
    if (const auto* given = attr<Scalar>(name)) {
      number = static_cast<std::decay_t<decltype(number)>>(given->integer());
    }
  }
  template <class T>
    requires std::is_arithmetic_v<T>
  void read(const std::string& name, const T*& optional) {
    if (attr<Scalar>(name) == nullptr) return;
    T value{};
    read(name, value);
    optional = keep(std::make_shared<T>(value));
  }

  const auto* options(auto& given) const {
    given.fields = fields.value_or(given.fields);
    return &given;
  }
  /// The number of the C function to call: that of the form, plus 3 times that of the optional output.
  [[nodiscard]] int enter() const;
  template <class Handle>
  Handle** result(int output) {
    return reinterpret_cast<Handle**>(&results_.at(output));
  }
  template <class Handle>
  Handle* destination(int output) {
    return static_cast<Handle*>(results_.at(output));
  }

 private:
  template <class T>
  [[nodiscard]] const T* attr(const std::string& name) const {
    const auto found = call_.attrs.find(name);
    return found != call_.attrs.end() ? std::get_if<T>(&found->second) : nullptr;
  }
  template <class T>
  T* keep(const std::shared_ptr<T>& owner) {
    owners_.push_back(owner);
    return owner.get();
  }
  template <class Handle>
  Handle* keep(Handle* handle, void (*free)(Handle*)) {
    return keep(std::shared_ptr<Handle>(handle, free));
  }

  raglan_tensor* handle_of(const Tensor& tensor);
  void* handle_of(const registry::Value& value);
  registry::Value value_of(const decl::Output& output, void* handle);
  /// Which optional output the call makes, counted from 1, or 0 for none.
  [[nodiscard]] int extra_output() const;

  const Variant& variant_;
  registry::Call& call_;
  registry::Form form_{};
  std::array<void*, 4> results_{};
  std::vector<std::shared_ptr<const void>> owners_;
};

/// `emit_c_calls` generates this.
raglan_status call_in_c(const std::string& op, CCall& call);

}  // namespace raglan::test

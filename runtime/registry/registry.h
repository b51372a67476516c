// Calling operators by name, for the `raglan` program and the tests. Linking this links every operator.
#pragma once

#include <raglan/initializer.h>
#include <raglan/rank_table.h>
#include <raglan/scalar.h>
#include <raglan/tensor.h>

#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace raglan::registry {

using Value = std::variant<Tensor, TensorList, RankTable, TensorSpec, std::vector<TensorSpec>>;
/// A dtype or a choice is given by its name.
using Attribute = std::variant<std::string, Scalar, std::vector<Scalar>, Initializer>;

/// The arguments of one call, and its outputs. The accessors refuse a value that is missing or of another
/// type.
struct Call {
  std::map<std::string, Value> inputs{};
  std::map<std::string, Attribute> attrs{};
  std::map<std::string, Value> outputs{};

  template <class T>
  [[nodiscard]] const T& input(const std::string& name) const;
  template <class T>
  T& output(const std::string& name);
  template <class T>
  [[nodiscard]] T attr(const std::string& name) const;
  [[nodiscard]] int choice(const std::string& name,
                           std::initializer_list<std::pair<std::string_view, int>> choices) const;
};

/// Which of an operator's typed functions to call. `allocate` and `spec` return every output that exists for
/// the arguments; `into` writes to the outputs that the `Call` already holds.
enum class Form { allocate, into, spec };

/// The type that a front end must parse a user's text into.
enum class Type { tensor, tensor_list, rank_table, boolean, number, numbers, text, initializer };

struct Parameter {
  std::string_view name;
  Type type;
  bool required;  ///< For an output, whether it always exists.
  bool on_host;   ///< The tensor stays on the host even if the call runs on a GPU.
};

using Parameters = std::span<const Parameter>;
std::vector<std::string_view> names_of(Parameters parameters);

struct Operator {
  std::string_view name;
  Parameters inputs, attrs, outputs;
  Status (*invoke)(Call& call, Form form, const Context& context);
};

/// Whether the tensor of that name stays on the host.
bool is_on_host(Parameters parameters, std::string_view name);

std::span<const Operator> operators();

/// Refuses with `unknown_operator`.
Result<const Operator*> find(std::string_view name) noexcept;

Status invoke(const Operator& op, Call& call, Form form, const Context& context = Context::shared()) noexcept;

/// Copies a call's host inputs to the context's device, runs `Form::allocate`, and copies the outputs back to
/// the host.
Status invoke_from_host(const Operator& op, Call& call, const Context& context) noexcept;

/// The number that a JSON-like string stands for: "nan", "inf" or "-inf".
std::optional<double> special_number(std::string_view text);
/// Refuses an unknown dtype name. `argument` is used in the error message.
DType checked_dtype(std::string_view argument, std::string_view name);

}  // namespace raglan::registry

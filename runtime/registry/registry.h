// Calling operators by name, for the `raglan` program and the tests. Linking this links every operator.
#pragma once

#include <raglan/initializer.h>
#include <raglan/rank_table.h>
#include <raglan/scalar.h>
#include <raglan/tensor.h>

#include <initializer_list>
#include <map>
#include <optional>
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
  // A backward pass reads the first of these and writes the second. Both go by the names of the arguments.
  std::map<std::string, Value> output_grads{}, input_grads{};

  template <class T>
  [[nodiscard]] const T& input(const std::string& name) const;
  template <class T>
  T& output(const std::string& name);
  template <class T>
  [[nodiscard]] T attr(const std::string& name) const;
  [[nodiscard]] int choice(const std::string& name,
                           std::initializer_list<std::pair<std::string_view, int>> choices) const;

  // These two return nothing if the call does not hold the value.
  template <class T>
  [[nodiscard]] std::optional<T> output_grad(const std::string& name) const;
  template <class T>
  [[nodiscard]] std::optional<T> known_output(const std::string& name) const;
  /// Returns a new entry of `input_grads`, or null unless the input is given and holds floats.
  template <class T>
  T* input_grad(const std::string& name);
};

/// Which of an operator's typed functions to call. `allocate` and `spec` return every output that exists for
/// the arguments; `into` writes to the outputs that the `Call` already holds. `backward` gives the gradient
/// of each float input.
enum class Form { allocate, into, spec, backward };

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
  bool has_gradient;
};

/// Whether the tensor of that name stays on the host.
bool is_on_host(Parameters parameters, std::string_view name);

std::span<const Operator> operators();

/// Refuses with `unknown_operator`.
Result<const Operator*> find(std::string_view name) noexcept;

Status invoke(const Operator& op, Call& call, Form form, const Context& context = Context::shared()) noexcept;

/// Copies a call's host inputs to the context's device, runs `Form::allocate`, and copies the results back to
/// the host. If the call has `output_grads`, it runs `Form::backward` too.
Status invoke_from_host(const Operator& op, Call& call, const Context& context) noexcept;

/// The number that a JSON-like string stands for: "nan", "inf" or "-inf".
std::optional<double> special_number(std::string_view text);
/// Refuses an unknown dtype name. `argument` is used in the error message.
DType checked_dtype(std::string_view argument, std::string_view name);

}  // namespace raglan::registry

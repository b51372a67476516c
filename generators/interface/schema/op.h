// The schema of an operator's declaration. Only build tools and tests compile it. The emitter writes the
// typed functions, the argument checks, the registry and the help from it, docgen writes the pages,
// generators read the dtypes to build, and the tests, the benchmarks and the tuner read the traits, the
// sample and the workloads.
//
// In prose and in formulas, backticks mark code, and each name between them must exist.
//
// An operator's options are its optional inputs, the attributes that are not required, and its optional
// outputs. One that is added after the operator's release has `since`, the `RAGLAN_C_API_VERSION` that brings
// it. Options are laid out in that order, so a new one never moves an old one.
#pragma once

#include <raglan/dtype.h>
#include <raglan/shape.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "generators/interface/schema/dtypes.h"
#include "generators/interface/schema/page.h"
#include "generators/interface/schema/traits.h"
#include "generators/interface/schema/workload.h"

namespace raglan::decl {

enum class Kind { tensor, tensor_list, rank_table };

/// How the operator's host code sees a tensor.
enum class Layout {
  rows,     ///< Contiguous, copied if need be. It has up to 2^31 - 1 rows of up to 2^31 - 1 elements.
  strided,  ///< As the caller gave it, of any size.
};

/// Where a tensor's elements are, when the call runs on a GPU.
enum class Place {
  device,
  host,      ///< The elements decide a shape or a LoD, so the plan reads them on the host.
  anywhere,  ///< The operator reads only the LoD, or checks the device itself.
};

struct Ranks {
  int min = 0;
  int max = max_rank;
};

/// Holds when the choice attribute `attr` is one of `values`.
struct Condition {
  std::string attr;
  std::vector<std::string> values;
};

/// Dtypes that an input takes in place of its usual ones, when `condition` holds.
struct ConditionalDTypes {
  Condition condition;
  DTypes dtypes;
};

struct Input {
  std::string name;
  Kind kind = Kind::tensor;
  bool optional = false;  ///< An optional input is a field of the options.
  DTypes dtypes = any_dtype;
  std::vector<ConditionalDTypes> dtypes_when{};
  std::string same_dtype_as{};
  Ranks ranks{};
  bool needs_lod = false;
  Layout layout = Layout::rows;
  Place place = Place::device;
  int since = 0;
  std::string doc;
};

enum class AttrType {
  boolean,
  integer,
  real,
  integer_list,
  dtype,
  choice,
  element,
  seed,
  text,
  initializer,
  // Only initializers have options of these types.
  text_list,
  initializer_list,
  constant_value,
  named_tensors,
};

/// The values that a real option of an initializer may take. Every range but `any` is finite.
enum class Range { any, finite, non_negative, positive };

/// How an `element` attribute becomes a value of its dtype. Integer dtypes must always hold it exactly.
enum class Conversion {
  stored,   ///< Rounded to the dtype; refused if that makes it infinite.
  bound,    ///< Rounded to the dtype, perhaps to infinity.
  operand,  ///< Rounded to the type that the dtype is computed in; refused if that makes it infinite.
};

/// The values of a C++ enum, which operators may share.
struct Choices {
  struct Alias {
    std::string name;
    std::string means;
  };

  std::string type;
  std::vector<std::string> values;
  std::vector<Alias> aliases{};

  [[nodiscard]] int number_of(const std::string& value) const {
    const auto found = std::ranges::find(values, value);
    if (found == values.end()) throw std::invalid_argument(type + " has no " + value);
    return static_cast<int>(found - values.begin());
  }

  /// Every accepted spelling: first the values themselves, and then the aliases.
  [[nodiscard]] std::vector<Alias> spellings() const {
    std::vector<Alias> all(values.size());
    std::ranges::transform(values, all.begin(), [](const std::string& value) { return Alias{value, value}; });
    all.insert(all.end(), aliases.begin(), aliases.end());
    return all;
  }
};

/// A required attribute is a parameter of the function. One that has a default, or is optional, is a field
/// of its options.
struct Attr {
  std::string name;
  AttrType type;
  const Choices* choices = nullptr;
  std::string dtype_of{};  ///< For an `element`: the input or the dtype attribute that gives its dtype.
  Conversion conversion = Conversion::stored;
  std::optional<std::int64_t> minimum{};
  Range range = Range::any;
  std::string default_value{};  ///< A number, "true", "false" or a choice.
  bool optional = false;
  int since = 0;
  std::string doc;

  [[nodiscard]] bool required() const { return default_value.empty() && !optional; }
};

enum class LodRule {
  none,
  kept,          ///< The output has the LoD of the input.
  kept_if,       ///< It has the LoD of one of the inputs if `text` holds, and otherwise none.
  outer_levels,  ///< It has the LoD of the input, without the last level.
  rebuilt,       ///< Its LoD has as many levels as the input's. `text` says what they hold.
  other,         ///< `text` describes its LoD.
};

struct OutputLod {
  LodRule rule = LodRule::none;
  std::vector<std::string> of{"x"};
  std::string text{};
};

/// What the elements of an output mean.
enum class Holds {
  values,
  axis_positions,  ///< Positions along the reduced axis. A tie gives the first.
  row_positions,   ///< Row numbers, counted from the first row of the batch. A tie gives the first.
  final_states,    ///< The last state of each sequence. The sequences run along axis 1.
};

/// The contract tests check the host code's plan against the dtype, shape and LoD here.
struct Output {
  std::string name = "out";
  Kind kind = Kind::tensor;
  std::string dtype_of = "x";    ///< The input or the attribute that gives its dtype,
  std::optional<DType> dtype{};  ///< unless it is always this.
  std::string shape_of{};        ///< The input or the attribute that gives its shape;
  std::string rank_of{};         ///< or the input that gives only its rank;
  Ranks ranks{};                 ///< or else the ranks that it may have.
  OutputLod lod{};
  Layout layout = Layout::rows;
  Place place = Place::device;
  Holds holds = Holds::values;
  std::vector<std::string> in_place_of{};  ///< The inputs that it may overwrite in place.
  bool optional = false;                   ///< It is made only on request. These come after the others.
  std::optional<Condition> only_when{};    ///< For an optional one: the request is refused unless this holds.
  int since = 0;
  std::string doc;
};

/// What the host code in `runtime/ops/` provides. "runtime/ops/common/host.h" describes those functions.
enum class Form {
  computed,        ///< `plan` gives the specs of the outputs, and `run` writes them.
  derived,         ///< `plan` gives the spec, and `derive` returns the result: a view, or a rank table.
  data_dependent,  ///< The sizes depend on the elements, so `plan` runs kernels and returns what writes the
                   ///< outputs.
  /// There is no host code. The elementwise kernel of the operator's name is given its one input, and its
  /// `element` attributes as constants.
  elementwise,
};

/// A float input or an output whose elements a backward pass reads.
struct Need {
  Need(const char* name, std::optional<Condition> only_when = {})
      : name(name), only_when(std::move(only_when)) {}

  std::string name;
  std::optional<Condition> only_when;
};

/// How the gradients of an operator's float outputs give those of its float inputs. The host code is in
/// `runtime/gradients/`, and "runtime/gradients/common/host.h" describes it.
struct Gradient {
  std::string rule{};
  /// Of any other float input the backward pass reads only the shape and the LoD, so a caller need not keep
  /// its elements. An input that is not a float may always be read.
  std::vector<Need> needs{};
  std::string saves{};   ///< What `NAME_forward` saves for the backward pass, if that function exists.
  std::string sparse{};  ///< The input, a table, whose gradient may be given for the used rows only.
  std::string none{};    ///< Why there is no gradient, although an input may be a float.

  [[nodiscard]] bool exists() const { return !rule.empty(); }
};

struct Op {
  std::string name;
  std::string summary;
  std::string formula{};  ///< In the part of LaTeX that `generators/interface/emit/formula.cpp` lists.
  std::string rule;
  Form form = Form::computed;
  std::vector<Input> inputs{};
  std::vector<Attr> attrs{};
  std::vector<Output> outputs{};
  Gradient gradient{};
  Traits traits{};
  void (*sample)(Sample&) = nullptr;  ///< How a valid call differs from the default one. See sample.h.
  Workloads workloads{};
  Page page{};
};

/// A struct in `raglan::init`. Its name in a spec is that of the struct, in lower case.
struct Initializer {
  std::string type;
  std::vector<std::string> aliases{};
  std::string summary;
  std::string formula{};
  std::string rule;
  Ranks ranks{};  ///< The ranks of the shapes that it can fill.
  bool floats_only = true;
  bool reads_name = false;  ///< It is applied before a name's suffix, such as "bias", picks a constant.
  std::vector<Attr> options{};
  Page page{};
};

/// The operators of one `.op.h` file, which share one host file and so have the same arguments.
struct OpFile {
  std::string group;
  std::string name;
  std::vector<const Op*> ops;
  std::vector<std::string> kernels{};  ///< The kernels that its generator defines, and those after USES.
};

/// Every file that generators/ops/CMakeLists.txt lists.
std::vector<OpFile> catalog();

}  // namespace raglan::decl

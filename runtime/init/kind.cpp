#include "runtime/init/kind.h"

#include <algorithm>
#include <cmath>

#include "runtime/core/checks.h"
#include "runtime/core/element.h"
#include "runtime/kernels/copy/copy.h"

namespace raglan {

std::string_view Initializer::name() const noexcept { return kind_->name; }

namespace init {
namespace {

/// The suffix rule: returns the constant that a parameter with this name is filled with, or nothing for a
/// weight, which the initializer fills.
std::optional<int> number_for(std::string_view name) {
  const auto ends_in = [&](std::initializer_list<std::string_view> suffixes) {
    return std::ranges::any_of(suffixes, [&](std::string_view suffix) { return name.ends_with(suffix); });
  };
  if (ends_in({"weight"})) return std::nullopt;
  if (ends_in({"bias", "beta", "min", "moving_mean", "moving_inv_var", "moving_avg"})) return 0;
  if (ends_in({"gamma", "max", "moving_var"})) return 1;
  refuse(StatusCode::invalid_argument,
         "name is {}, which has no known suffix such as weight, bias, gamma or beta; leave name out to apply "
         "the initializer directly",
         in_quotes(name));
}

void check_rank(const Shape& shape, const Kind& kind) {
  if (shape.rank() < kind.min_rank || shape.rank() > kind.max_rank) {
    refuse(StatusCode::invalid_shape,
           kind.min_rank == kind.max_rank ? "shape {} has rank {}, expected {}"
                                          : "shape {} has rank {}, expected {} to {}",
           shape, shape.rank(), kind.min_rank, kind.max_rank);
  }
}

}  // namespace

void check_options(const Initializer& initializer) {
  guarded(initializer.name(), [&] {
    Kind::of(initializer).check(Kind::value_of(initializer));
  }).throw_if_error();
}

Fill prepare_by_name(const Initializer& initializer, const Request& request) {
  const Kind& kind = Kind::of(initializer);
  return guarded(kind.name,
                 [&] {
                   if (kind.floats_only && !is_float(request.dtype)) {
                     refuse(StatusCode::invalid_dtype, "dtype is {}, expected a float dtype", request.dtype);
                   }
                   if (request.options.name && !kind.reads_name) {
                     if (const auto number = number_for(*request.options.name)) {
                       return fill_with("", *number, request.dtype);
                     }
                   }
                   check_rank(request.shape, kind);
                   return kind.prepare(Kind::value_of(initializer), request);
                 })
      .value();
}

Fill fill_with(std::string_view name, const Scalar& value, DType dtype) {
  const std::uint64_t bits = to_element(name, value, dtype, Overflow::refused).bits;
  return [bits](const Context& context, const Tensor& out) { fill_elements(context, bits, out); };
}

void check_option(const Option& option, double value) {
  const auto require = [&](bool holds, const char* expected) {
    if (!holds) refuse(StatusCode::invalid_argument, "{} is {}, expected {}", option.name, value, expected);
  };
  if (option.range != Range::any) require(std::isfinite(value), "a finite number");
  if (option.range == Range::non_negative) require(value >= 0, "0 or more");
  if (option.range == Range::positive) require(value > 0, "a number above 0");
}

void check_option(const Option& option, std::int64_t value) {
  check_at_least(option.name, value, option.minimum);
}

void check_option(const Option& /*option*/, const Initializer& value) { check_options(value); }

}  // namespace init
}  // namespace raglan

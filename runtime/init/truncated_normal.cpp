// Samples a truncated normal distribution by rejection. For any bounds, one of three proposal distributions
// has an acceptance rate of about one half or more.
#include <cmath>
#include <cstring>

#include "generators/kernels/random/constants.h"
#include "kernels/redraw.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/element.h"
#include "runtime/init/draws.h"
#include "runtime/kernels/random/draw_groups.h"

namespace raglan::init {
namespace {

/// Rounds a proposal to `double`. Proposals are computed in `long double`, where no intermediate value
/// overflows.
Proposal narrowed(Distribution distribution, std::array<long double, 7> wide) {
  const auto at = [&](int i) { return static_cast<double>(wide.at(i)); };
  return {distribution, at(0), at(1), at(2), at(3), {at(4), at(5), at(6)}};
}

Proposal proposal_for(long double mean, long double sigma, long double low, long double high) {
  const long double width = (high - low) / sigma;
  if (low <= mean && mean <= high && width >= 2.5) {
    return narrowed(Distribution::normal, {mean, sigma, (low - mean) / sigma, (high - mean) / sigma});
  }
  // The other two proposals measure inward from the bound that is nearer the mean. That bound is `near`
  // standard deviations from the mean, and `near` is negative if the mean is between the bounds.
  const bool from_low = low > mean || (high > mean && mean - low <= high - mean);
  const long double bound = from_low ? low : high;
  const long double inward = from_low ? sigma : -sigma;
  const long double near = (bound - mean) / inward;
  // The optimal rate for an exponential proposal is `near + excess`.
  const long double excess = 2 / (near + std::hypot(near, 2));
  if (const long double rate = near + excess; near > 0 && rate * width >= 1) {
    return narrowed(Distribution::exponential, {bound, inward / rate, 0, rate * width, -excess * excess / 2,
                                                excess / rate, -1 / (2 * rate * rate)});
  }
  return narrowed(Distribution::unit, {bound, inward * width, 0, 1, near < 0 ? -near * near / 2 : 0,
                                       -near * width, -width * width / 2});
}

double low_of(const TruncatedNormal& normal) { return normal.low.value_or(normal.mean - 2 * normal.sigma); }
double high_of(const TruncatedNormal& normal) { return normal.high.value_or(normal.mean + 2 * normal.sigma); }

void check(const TruncatedNormal& normal) {
  if (!(low_of(normal) < high_of(normal))) {
    refuse(StatusCode::invalid_argument, "low is {} and high is {}, expected low to be below high",
           low_of(normal), high_of(normal));
  }
}

Fill prepare(const TruncatedNormal& normal, const Request& request) {
  const StoredRange range(request.dtype, low_of(normal), high_of(normal));
  if (range.low > range.high) {
    refuse(StatusCode::invalid_argument, "{} has no value from low {} to high {}", request.dtype,
           low_of(normal), high_of(normal));
  }
  to_element("mean", normal.mean, request.dtype, Overflow::refused);
  to_element("sigma", normal.sigma, request.dtype, Overflow::refused);
  const Proposal proposal = proposal_for(normal.mean, normal.sigma, low_of(normal), high_of(normal));
  // The kernel uses NaN to mark a value that has not been accepted yet. A finite shift and scale ensure that
  // no accepted value is NaN.
  const double limit = StoredRange(compute_dtype(request.dtype), 0, HUGE_VAL).high;
  if (std::max(std::abs(proposal.shift), std::abs(proposal.scale)) > limit) {
    refuse(StatusCode::invalid_argument, "low and high are too large for {}", request.dtype);
  }

  return [=, seed = request.options.seed](const Context& context, const Tensor& out) {
    if (is_gpu(context)) {
      gpu::draw_until_accepted(context, proposal, seed, range, out);
      return;
    }
    // A kernel call redraws all its values until the last one is accepted, so each call covers only a few
    // groups.
    constexpr std::int64_t max_groups = 2;
    const auto kernel = kernels::redraw(proposal.distribution, out.dtype());
    for_each_draw(context, out, kernel.task_bytes(), max_groups, [&](std::uint64_t first_group, Rows groups) {
      std::memset(groups.data, 0xff, groups.count * groups.row_bytes());
      for (std::int32_t attempt = 0, pending = 1; pending > 0; ++attempt) {
        kernel({.seed = seed,
                .first_group = first_group,
                .scale = proposal.scale,
                .low = range.low,
                .high = range.high,
                .shift = proposal.shift,
                .least = proposal.least,
                .most = proposal.most,
                .log_accept0 = proposal.log_accept[0],
                .log_accept1 = proposal.log_accept[1],
                .log_accept2 = proposal.log_accept[2],
                .attempt = attempt,
                .before = groups.buffer(),
                .out = groups.buffer(),
                .pending = Buffer::scalar(pending)});
      }
    });
  };
}

}  // namespace

constinit const Kind TruncatedNormal::kind = kind_of<TruncatedNormal, prepare, check>();

}  // namespace raglan::init

#include <cmath>

#include "generators/kernels/rnn/variants.h"
#include "runtime/init/kind.h"
#include "runtime/kernels/copy/copy.h"

namespace raglan::init {
namespace {

constexpr std::int64_t max_layers = 1024;

/// MXNet's suffixes for the gates, in their order in the flat parameter vector.
std::vector<std::string_view> gates_of(RnnMode mode) {
  if (mode == RnnMode::lstm) return {"_i", "_f", "_c", "_o"};
  if (mode == RnnMode::gru) return {"_r", "_z", "_o"};
  return {""};
}

std::int64_t input_size(const FusedRnn& rnn, std::int64_t length) {
  const long double hidden = rnn.num_hidden;
  const int directions = rnn.bidirectional ? 2 : 1;
  const long double rows = hidden * directions * gates_of(rnn.mode).size();
  const long double rest = rows * (hidden + 2 + (rnn.num_layers - 1) * (directions * hidden + hidden + 2));
  if (length < rest + rows || std::fmod(length - rest, rows) != 0) {
    refuse(StatusCode::invalid_shape, "shape is [{}], expected a length of {} and {} more for each input",
           length, rest, rows);
  }
  return static_cast<std::int64_t>((length - rest) / rows);
}

/// Consecutive parts of the flat parameter vector, each with the function that fills it.
class Parts {
 public:
  explicit Parts(Request whole) : whole_(std::move(whole)) {}

  void add(const Initializer& initializer, const Shape& shape, const std::string& name) {
    // The parts' seeds are 2^64 / golden ratio apart, so that they do not collide with seeds that users are
    // likely to pick.
    const std::uint64_t seed = whole_.options.seed + (parts_.size() + 1) * 0x9E3779B97F4A7C15;
    parts_.emplace_back(shape, prepare_by_name(initializer, {whole_.dtype, shape, {seed, name}}));
  }
  void add(Fill fill, std::int64_t length) { parts_.emplace_back(Shape({length}), std::move(fill)); }

  /// The parts fill a temporary tensor, so that the output is unchanged if a later part runs out of memory.
  void operator()(const Context& context, const Tensor& out) const {
    const Tensor temporary = TensorInternals::allocate_scratch(context, out.spec());
    for (std::int64_t start = 0; const auto& [shape, fill] : parts_) {
      fill(context, TensorInternals::view(temporary, {out.dtype(), shape}, row_major_strides(shape), start));
      start += shape.elements();
    }
    copy_elements(context, temporary, out);
  }

 private:
  Request whole_;
  std::vector<std::pair<Shape, Fill>> parts_;
};

void check(const FusedRnn& rnn) {
  if (rnn.num_layers > max_layers) {
    refuse(StatusCode::too_large, "num_layers is {}, but the limit is {}", rnn.num_layers, max_layers);
  }
}

Fill prepare(const FusedRnn& rnn, const Request& request) {
  const std::int64_t inputs = input_size(rnn, request.shape[0]);
  const std::int64_t hidden = rnn.num_hidden;
  const int directions = rnn.bidirectional ? 2 : 1;
  const std::int64_t cells = rnn.num_layers * directions;
  const std::vector<std::string_view> gates = gates_of(rnn.mode);

  Parts parts(request);
  for (std::int64_t cell = 0; cell < cells; ++cell) {
    const std::string prefix = format("{}{}", cell % directions == 0 ? "l" : "r", cell / directions);
    for (const auto& [source, columns] :
         {std::pair{"i2h", cell < directions ? inputs : directions * hidden}, {"h2h", hidden}}) {
      for (const std::string_view gate : gates) {
        parts.add(rnn.init, Shape({hidden, columns}), format("{}_{}{}_weight", prefix, source, gate));
      }
    }
  }
  for (std::int64_t bias = 0; bias < 2 * cells; ++bias) {
    for (const std::string_view gate : gates) {
      parts.add(fill_with("forget_bias", gate == "_f" ? rnn.forget_bias : 0, request.dtype), hidden);
    }
  }
  return parts;
}

}  // namespace

constinit const Kind FusedRnn::kind = kind_of<FusedRnn, prepare, check>();

}  // namespace raglan::init

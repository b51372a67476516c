// Layers that pack their weights once. A layer is immutable, and keeps no reference to the tensors that it
// was made from. Copies share the packed weights, and many threads may call one layer at once.
//
// A layer lives on the device of the context that made it, in memory from that context's allocator. The
// weights that it is made from may be on the host. Call it with a context of that device, in any stream. On
// the CPU a layer also caches its scratch memory, so that a repeated `into` allocates nothing, unless the
// call's context has a workspace of its own.
#pragma once

#include <raglan/ops/gru.h>
#include <raglan/ops/lstm.h>
#include <raglan/ops/rnn.h>
#include <raglan/precision.h>

#include <memory>
#include <optional>
#include <string>

namespace raglan {

/// A matrix's shape: [in, out] as in `fc`, Paddle and Keras, or [out, in] as in PyTorch and MXNet.
enum class WeightOrder : std::uint8_t { in_out, out_in };

struct LinearOptions {
  /// Has shape [out] or [1, out], and the weight's dtype.
  std::optional<Tensor> bias{};
  Activation act = Activation::identity;
  Precision precision = Precision::float32;
  /// As in `fc`: the first half of the outputs gets the activation, and then multiplies the second half.
  bool gated = false;
};

/// Applies `fc` to the last dimension of a tensor, with bit-identical results unless its precision is lower.
/// It takes any float dtype, but the lower precisions do not take `float64`.
class RAGLAN_API Linear {
 public:
  static Result<Linear> make(const Tensor& weight, WeightOrder order, const LinearOptions& options = {},
                             const Context& context = Context::shared()) noexcept;

  Result<Tensor> operator()(const Tensor& x, const Context& context = Context::shared()) const noexcept;
  Status into(Tensor& out, const Tensor& x, const Context& context = Context::shared()) const noexcept;
  [[nodiscard]] Result<TensorSpec> spec(const Tensor& x) const noexcept;

  [[nodiscard]] std::int64_t input_size() const noexcept;
  [[nodiscard]] std::int64_t output_size() const noexcept;
  [[nodiscard]] DType dtype() const noexcept;
  [[nodiscard]] Precision precision() const noexcept;
  [[nodiscard]] Device device() const noexcept;

  // A move is a copy, so that no layer is ever empty.
  Linear(const Linear&) = default;
  Linear& operator=(const Linear&) = default;

 private:
  struct Packed;
  explicit Linear(std::shared_ptr<const Packed> packed) noexcept : packed_(std::move(packed)) {}

  std::shared_ptr<const Packed> packed_;
};

/// The framework whose names, shapes and gate order a recurrent layer's weights follow.
enum class WeightLayout : std::uint8_t { pytorch, onnx, mxnet, paddle };

struct RecurrentOptions {
  WeightLayout layout = WeightLayout::pytorch;
  /// The prefix of the weights' names, such as "encoder.lstm". It is needed only if the tensors hold the
  /// weights of several layers.
  std::optional<std::string> prefix{};

  // These options are inferred from named weights, and any that is given must agree with the weights. With a
  // list of weights, or MXNet's single flat vector, give the options that differ from the defaults of `lstm`.
  // Only the flat vector needs `hidden_size`.
  std::optional<std::int64_t> num_layers{};
  std::optional<bool> bidirectional{};
  std::optional<bool> bias{};
  std::optional<std::int64_t> proj_size{};
  std::optional<std::int64_t> hidden_size{};

  /// Whether a unidirectional layer runs from the last step to the first.
  bool is_reverse = false;
  /// For a GRU. The default is true for PyTorch and MXNet, and false for ONNX and Paddle.
  std::optional<bool> linear_before_reset{};
  /// For Paddle's GRU, as in `dynamic_gru`.
  bool origin_mode = false;
  /// For an RNN.
  Nonlinearity nonlinearity = Nonlinearity::tanh;
  Precision precision = Precision::float32;
};

/// The base of `LSTM`, `GRU` and `RNN`. By default they compute in `float32`, and their results are
/// bit-identical to those of `lstm`, `gru` and `rnn`. Weights may also be `float16` or `bfloat16`.
class RAGLAN_API RecurrentLayer {
 public:
  [[nodiscard]] std::int64_t input_size() const noexcept;
  [[nodiscard]] std::int64_t hidden_size() const noexcept;
  /// 0 if there is no projection.
  [[nodiscard]] std::int64_t proj_size() const noexcept;
  [[nodiscard]] std::int64_t num_layers() const noexcept;
  [[nodiscard]] bool bidirectional() const noexcept;
  [[nodiscard]] Precision precision() const noexcept;
  [[nodiscard]] Device device() const noexcept;

  RecurrentLayer(const RecurrentLayer&) = default;

 private:
  friend class LSTM;
  friend class GRU;
  friend class RNN;
  class Packed;
  explicit RecurrentLayer(std::shared_ptr<const Packed> packed) noexcept : packed_(std::move(packed)) {}
  RecurrentLayer& operator=(const RecurrentLayer&) = default;

  std::shared_ptr<const Packed> packed_;
};

/// The state before each sequence's first step. An omitted tensor means zeros. Only an LSTM has `c_0`.
struct InitialState {
  std::optional<Tensor> h_0{};
  std::optional<Tensor> c_0{};
};

// In `into`, `h_n` may be the same tensor as `h_0`, and `c_n` the same as `c_0`. That carries the state of a
// streamed input from one chunk to the next.

class RAGLAN_API LSTM : public RecurrentLayer {
 public:
  static Result<LSTM> make(const NamedTensors& weights, const RecurrentOptions& options = {},
                           const Context& context = Context::shared()) noexcept;
  static Result<LSTM> from_list(const TensorList& weights, const RecurrentOptions& options = {},
                                const Context& context = Context::shared()) noexcept;

  Result<LstmOutputs> operator()(const Tensor& x, const InitialState& state = {},
                                 const Context& context = Context::shared()) const noexcept;
  Status into(Tensor& out, Tensor& h_n, Tensor& c_n, const Tensor& x, const InitialState& state = {},
              const Context& context = Context::shared()) const noexcept;
  [[nodiscard]] Result<LstmSpecs> spec(const Tensor& x, const InitialState& state = {}) const noexcept;

 private:
  explicit LSTM(std::shared_ptr<const Packed> packed) noexcept : RecurrentLayer(std::move(packed)) {}
};

class RAGLAN_API GRU : public RecurrentLayer {
 public:
  static Result<GRU> make(const NamedTensors& weights, const RecurrentOptions& options = {},
                          const Context& context = Context::shared()) noexcept;
  static Result<GRU> from_list(const TensorList& weights, const RecurrentOptions& options = {},
                               const Context& context = Context::shared()) noexcept;

  Result<GruOutputs> operator()(const Tensor& x, const InitialState& state = {},
                                const Context& context = Context::shared()) const noexcept;
  Status into(Tensor& out, Tensor& h_n, const Tensor& x, const InitialState& state = {},
              const Context& context = Context::shared()) const noexcept;
  [[nodiscard]] Result<GruSpecs> spec(const Tensor& x, const InitialState& state = {}) const noexcept;

 private:
  explicit GRU(std::shared_ptr<const Packed> packed) noexcept : RecurrentLayer(std::move(packed)) {}
};

class RAGLAN_API RNN : public RecurrentLayer {
 public:
  static Result<RNN> make(const NamedTensors& weights, const RecurrentOptions& options = {},
                          const Context& context = Context::shared()) noexcept;
  static Result<RNN> from_list(const TensorList& weights, const RecurrentOptions& options = {},
                               const Context& context = Context::shared()) noexcept;

  Result<RnnOutputs> operator()(const Tensor& x, const InitialState& state = {},
                                const Context& context = Context::shared()) const noexcept;
  Status into(Tensor& out, Tensor& h_n, const Tensor& x, const InitialState& state = {},
              const Context& context = Context::shared()) const noexcept;
  [[nodiscard]] Result<RnnSpecs> spec(const Tensor& x, const InitialState& state = {}) const noexcept;

 private:
  explicit RNN(std::shared_ptr<const Packed> packed) noexcept : RecurrentLayer(std::move(packed)) {}
};

}  // namespace raglan

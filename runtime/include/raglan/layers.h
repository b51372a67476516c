// Layers that pack their weights once. A layer never changes, and keeps no reference to the tensors that it
// was made from. Copies share it, and many threads may call it at once.
//
// It lives on the device of the context that made it, in memory from that context's allocator, and its
// weights may come from the host. Call it with a context of that device, in any stream.
// On the CPU it also keeps its scratch memory, so that a repeated `into` allocates nothing, unless the call's
// context has a workspace of its own.
#pragma once

#include <raglan/ops/gru.h>
#include <raglan/ops/lstm.h>
#include <raglan/ops/rnn.h>

#include <memory>
#include <optional>
#include <string>

namespace raglan {

/// A matrix's shape: [in, out] as in `fc`, Paddle and Keras, or [out, in] as in PyTorch and MXNet.
enum class WeightOrder : std::uint8_t { in_out, out_in };

struct LinearOptions {
  /// Of shape [out] or [1, out], and the weight's dtype.
  std::optional<Tensor> bias{};
  Activation act = Activation::identity;
};

/// `fc` on the last dimension of a tensor, with the same bits. It takes any float dtype.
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
  [[nodiscard]] Device device() const noexcept;

  // A move is a copy, so that no layer is ever empty.
  Linear(const Linear&) = default;
  Linear& operator=(const Linear&) = default;

 private:
  struct Packed;
  explicit Linear(std::shared_ptr<const Packed> packed) noexcept : packed_(std::move(packed)) {}

  std::shared_ptr<const Packed> packed_;
};

/// Whose names, shapes and order of gates a recurrent layer's weights have.
enum class WeightLayout : std::uint8_t { pytorch, onnx, mxnet, paddle };

struct RecurrentOptions {
  WeightLayout layout = WeightLayout::pytorch;
  /// What the names start with, such as "encoder.lstm". It is needed only if the tensors hold several layers.
  std::optional<std::string> prefix{};

  // Names show all these, and any that is given must agree. A list, or MXNet's one vector, needs those that
  // differ from the defaults of `lstm`. Only that vector needs `hidden_size`.
  std::optional<std::int64_t> num_layers{};
  std::optional<bool> bidirectional{};
  std::optional<bool> bias{};
  std::optional<std::int64_t> proj_size{};
  std::optional<std::int64_t> hidden_size{};

  /// For a layer with one direction: whether that is the reverse one.
  bool is_reverse = false;
  /// For a GRU. Left out, it is true for PyTorch and MXNet, and false for ONNX and Paddle.
  std::optional<bool> linear_before_reset{};
  /// For Paddle's GRU, as in `dynamic_gru`.
  bool origin_mode = false;
  /// For an RNN.
  Nonlinearity nonlinearity = Nonlinearity::tanh;
};

/// What `LSTM`, `GRU` and `RNN` have in common. They compute in `float32`, and give the bits of the operators
/// of those names. Weights may also be `float16` or `bfloat16`.
class RAGLAN_API RecurrentLayer {
 public:
  [[nodiscard]] std::int64_t input_size() const noexcept;
  [[nodiscard]] std::int64_t hidden_size() const noexcept;
  /// 0 if there is no projection.
  [[nodiscard]] std::int64_t proj_size() const noexcept;
  [[nodiscard]] std::int64_t num_layers() const noexcept;
  [[nodiscard]] bool bidirectional() const noexcept;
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

/// The state before each sequence's first step. A part that is left out is zeros, and only an LSTM has `c_0`.
struct InitialState {
  std::optional<Tensor> h_0{};
  std::optional<Tensor> c_0{};
};

// In `into`, `h_n` may be `h_0` and `c_n` may be `c_0`, which carries a stream from one chunk to the next.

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

// `dynamic_lstm` and `dynamic_gru`.
#include "tests/support/batch.h"
#include "tests/support/plain_layers.h"

namespace raglan::test {
namespace {

struct Dynamic {
  bool is_lstm;
  bool is_variant;  ///< Whether the LSTM has peepholes, or the GRU uses `origin_mode`.
  DType dtype = DType::float32;
  std::int64_t hidden = 5;
  bool is_reverse = false;
  bool has_options = true;  ///< Whether the call passes the bias and the initial states.
  std::string gate = "sigmoid", candidate = "tanh", cell = "tanh";

  Case random_case(Random& random, const Ints& lengths) const {
    const std::int64_t width = (is_lstm ? 4 : 3) * hidden;
    Array x = weights_for(random, {offsets_of(lengths).back(), width}, 1, dtype);
    x.lod = {offsets_of(lengths)};
    Case call{is_lstm ? "dynamic_lstm" : "dynamic_gru",
              {{"x", x}, {"w", weights_for(random, {hidden, width}, 4 * hidden, dtype)}},
              {{is_lstm ? "use_peepholes" : "origin_mode", is_variant},
               {"is_reverse", is_reverse},
               {"gate_activation", gate},
               {"candidate_activation", candidate}}};
    if (is_lstm) call.attrs.emplace("cell_activation", cell);
    if (!has_options) return call;
    call.inputs["bias"] = weights_for(random, {1, is_lstm && is_variant ? 7 * hidden : width}, 16, dtype);
    call.inputs["h_0"] = weights_for(random, {std::ssize(lengths), hidden}, 1, dtype);
    if (is_lstm) call.inputs["c_0"] = weights_for(random, {std::ssize(lengths), hidden}, 1, dtype);
    return call;
  }
};

class PlainLoops {
 public:
  PlainLoops(const Dynamic& form, const Case& call)
      : form_(form), call_(call), n_(form.hidden), x_(input("x")), w_(input("w")) {
    if (form.has_options) std::ranges::copy(input("bias").values, bias_.begin());
  }

  [[nodiscard]] Arguments outputs() const {
    Array out{form_.dtype, {x_.rows(), n_}, std::vector<Number>(x_.rows() * n_), x_.lod};
    Array cells = out;
    const Ints& offsets = x_.lod.back();
    for (std::int64_t s = 0; s + 1 < std::ssize(offsets); ++s) {
      Doubles h = initial("h_0", s);
      Doubles c = initial("c_0", s);
      for (std::int64_t t = 0; t < offsets[s + 1] - offsets[s]; ++t) {
        const std::int64_t row = form_.is_reverse ? offsets[s + 1] - 1 - t : offsets[s] + t;
        h = form_.is_lstm ? lstm_step(row, h, c) : gru_step(row, h);
        std::ranges::copy(h, out.values.begin() + row * n_);
        std::ranges::copy(c, cells.values.begin() + row * n_);
      }
    }
    return form_.is_lstm ? Arguments{{"out", out}, {"cell", cells}} : Arguments{{"out", out}};
  }

 private:
  [[nodiscard]] const Array& input(const char* name) const { return std::get<Array>(call_.inputs.at(name)); }

  [[nodiscard]] Doubles initial(const char* name, std::int64_t s) const {
    if (!call_.inputs.contains(name)) return Doubles(n_);
    return {input(name).values.begin() + s * n_, input(name).values.begin() + (s + 1) * n_};
  }

  /// Returns `x[row, column] + bias[column]`, plus the dot product of `h` with the elements of `w` that start
  /// at `first` and lie `stride` apart.
  [[nodiscard]] double sum(std::int64_t row, std::int64_t column, const Doubles& h, std::int64_t first,
                           std::int64_t stride) const {
    Number total = x_.at(row, column) + bias_[column];
    for (std::int64_t k = 0; k < n_; ++k) total += h[k] * w_.values[first + k * stride];
    return static_cast<double>(total);
  }

  Doubles lstm_step(std::int64_t row, const Doubles& h, Doubles& c) const {
    Doubles next(n_);
    for (std::int64_t j = 0; j < n_; ++j) {
      const auto a = [&](int block) { return sum(row, block * n_ + j, h, block * n_ + j, 4 * n_); };
      const auto gate = [&](int block) {
        return activated(form_.gate, a(block) + bias_[(3 + block) * n_ + j] * c[j]);
      };
      c[j] = gate(2) * c[j] + gate(1) * activated(form_.candidate, a(0));
      next[j] = gate(3) * activated(form_.cell, c[j]);
    }
    return next;
  }

  [[nodiscard]] Doubles gru_step(std::int64_t row, const Doubles& h) const {
    const auto gate = [&](std::int64_t column) {
      return activated(form_.gate, sum(row, column, h, column, 2 * n_));
    };
    Doubles reset(n_);
    for (std::int64_t j = 0; j < n_; ++j) reset[j] = gate(n_ + j) * h[j];
    Doubles next(n_);
    for (std::int64_t j = 0; j < n_; ++j) {
      const double fresh = activated(form_.candidate, sum(row, 2 * n_ + j, reset, 2 * n_ * n_ + j, n_));
      const double u = gate(j);
      next[j] = form_.is_variant ? u * h[j] + (1 - u) * fresh : (1 - u) * h[j] + u * fresh;
    }
    return next;
  }

  const Dynamic& form_;
  const Case& call_;
  std::int64_t n_;
  const Array& x_;
  const Array& w_;
  Doubles bias_ = Doubles(7 * n_);
};

const std::vector<Dynamic> forms{{true, true}, {true, false}, {false, true}, {false, false}};

void check_dynamic_rnn(const Dynamic& form, Random& random, const Ints& lengths) {
  const Case call = form.random_case(random, lengths);
  // Half floats are rounded once, at the end.
  expect_outputs(call, PlainLoops(form, call).outputs(),
                 {.ulps = size_of(form.dtype) == 2 ? 0.51 : 16,
                  .absolute = form.dtype == DType::float64 ? 1e-14 : 4e-6});
}

TEST(DynamicRnn, EachDtypeMatchesPlainLoopsAtEveryWidth) {
  Random random(1);
  for (Dynamic form : forms) {
    for (const DType dtype : float_dtypes) {
      for (const std::int64_t hidden : {1, 7, 16, 33, 64, 70}) {
        form.dtype = dtype;
        form.hidden = hidden;
        form.is_reverse = random.between(0, 1) == 1;
        form.has_options = random.between(0, 2) > 0;
        check_dynamic_rnn(form, random, random.lengths(8, 9));
      }
    }
  }
}

TEST(DynamicRnn, ActivationsCombine) {
  Random random(2);
  for (Dynamic form : forms) {
    for (std::size_t mix = 0; mix < 16; ++mix) {
      form.gate = activation_names.at(mix % 4);
      form.candidate = activation_names.at(mix / 4);
      form.cell = activation_names.at((mix + mix / 4) % 4);
      check_dynamic_rnn(form, random, {2, 0, 1});
    }
  }
}

TEST(DynamicRnn, LengthsMayBeZeroAndInAnyOrder) {
  Random random(3);
  for (const Dynamic& form : forms) {
    for (const Ints& lengths : {Ints{}, {0, 0}, {0, 1, 0, 110, 2, 0}, random.lengths(300, 12)}) {
      check_dynamic_rnn(form, random, lengths);
    }
  }
}

TEST(DynamicRnn, ASequenceGivesTheSameBitsInAnyBatch) {
  Random random(4);
  for (Dynamic form : forms) {
    form.hidden = 40;
    form.has_options = false;
    expect_independent_sequences(form.random_case(random, {3, 0, 30, 9, 9, 1, 12, 17, 8, 2, 20}));
  }
}

TEST(DynamicRnn, RefusalsNameTheTensor) {
  Random random(5);
  for (const Dynamic& form : forms) {
    for (const std::string name : {"w", "bias", "h_0"}) {
      Case call = form.random_case(random, {2, 1});
      call.inputs[name] = random.array(DType::float32, {1, 6});
      expect_refusal(call, StatusCode::invalid_shape, name + " has shape [1, 6], expected");
    }
  }
}

}  // namespace
}  // namespace raglan::test

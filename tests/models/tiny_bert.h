// A small BERT with random weights. It can be saved as a model folder, or evaluated with plain loops.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/plain_layers.h"
#include "tests/support/process.h"

namespace raglan::test {

class TinyBert {
 public:
  static constexpr std::int64_t words = 50, width = 24, heads = 3, positions = 300, labels = 2;

  explicit TinyBert(DType dtype = DType::float32);

  /// Writes the folder, with `prefix` before the names of all but the last layer.
  std::filesystem::path save(const std::string& prefix = "");

  /// Returns the hidden states of one text, with one row for each token.
  [[nodiscard]] std::vector<Doubles> states(const Ints& ids, const Ints& types) const;
  [[nodiscard]] Doubles scores(const Doubles& first_state) const;

  std::map<std::string, nlohmann::json> files;
  std::map<std::string, Array> weights;
  TemporaryFolder folder;

 private:
  [[nodiscard]] Doubles linear(const std::string& name, const Doubles& x,
                               const std::string& act = "identity") const;
  [[nodiscard]] Doubles normalized(const std::string& name, Doubles x, const Doubles& residual) const;
  [[nodiscard]] Doubles attended(const std::string& name, const Doubles& asking,
                                 const std::vector<Doubles>& keys, const std::vector<Doubles>& values) const;
};

}  // namespace raglan::test

// A small folder for each architecture and each kind of tokenizer, for the tests of memory and the fuzzer.
// Their results are checked in tests/python/, against the models' own packages.
#pragma once

#include <nlohmann/json.hpp>
#include <raglan/tensor.h>

#include <filesystem>
#include <map>

namespace raglan::test {

struct TinyModel {
  /// Writes the settings and the weights, and replaces any that are there.
  void save(const std::filesystem::path& folder) const;

  std::string name;
  std::map<std::string, nlohmann::json> files;
  NamedTensors weights;
};

/// Between them, these have every head, and WordPiece, byte-level BPE and Unigram.
const std::vector<TinyModel>& tiny_models();

}  // namespace raglan::test

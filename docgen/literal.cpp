#include "docgen/literal.h"

#include <stdexcept>

namespace raglan::docgen {
namespace {

/// Appends the numbers in nested lists to `numbers`, and returns the lists' shape.
std::vector<std::string> flatten(const Node& node, std::vector<std::string>& numbers) {
  if (node.kind == Node::Kind::word) {
    numbers.push_back(node.word);
    return {};
  }
  std::vector<std::string> shape;
  for (const Node& item : node.items) {
    const std::vector<std::string> inner = flatten(item, numbers);
    if (&item != node.items.data() && inner != shape) {
      throw std::invalid_argument(to_text({node}) + " is not rectangular");
    }
    shape = inner;
  }
  shape.insert(shape.begin(), std::to_string(node.items.size()));
  return shape;
}

DType dtype_in(const Node& node) {
  if (const auto dtype = dtype_named(node.word)) return *dtype;
  throw std::invalid_argument(node.word + " is not a dtype");
}

}  // namespace

Literal::Literal(const Node& node) : as_sequences(node.word == "sequences") {
  if (node.kind != Node::Kind::call) {
    shape = flatten(node, numbers.emplace_back());
    return;
  }
  if (!as_sequences) dtype = dtype_in(node);
  for (const Node& item : node.items) {
    if (item.label.empty() && as_sequences) {
      const std::vector<std::string> rows = flatten(item, numbers.emplace_back());
      if (rows.size() > 1) shape.assign(rows.begin() + 1, rows.end());
    } else if (item.label.empty() && numbers.empty()) {
      shape = flatten(item, numbers.emplace_back());
    } else if (item.label == "dtype" && as_sequences) {
      dtype = dtype_in(item);
    } else if (item.label == "lod" && !as_sequences) {
      lod = &item;
    } else if (item.label == "shape" && !as_sequences) {
      shape.clear();
      flatten(item, shape);
    } else {
      throw std::invalid_argument(node.word + " does not take " + to_text({item}));
    }
  }
}

}  // namespace raglan::docgen

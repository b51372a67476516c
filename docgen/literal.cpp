#include "docgen/literal.h"

#include <stdexcept>

namespace raglan::docgen {
namespace {

/// Appends the numbers of nested lists, and gives their shape.
std::vector<std::string> flatten(const Term& term, std::vector<std::string>& numbers) {
  if (term.kind == Term::Kind::word) {
    numbers.push_back(term.word);
    return {};
  }
  std::vector<std::string> shape;
  for (const Term& item : term.items) {
    const std::vector<std::string> inner = flatten(item, numbers);
    if (&item != term.items.data() && inner != shape) {
      throw std::invalid_argument(to_text({term}) + " is not rectangular");
    }
    shape = inner;
  }
  shape.insert(shape.begin(), std::to_string(term.items.size()));
  return shape;
}

DType dtype_in(const Term& term) {
  if (const auto dtype = dtype_named(term.word)) return *dtype;
  throw std::invalid_argument(term.word + " is no dtype");
}

}  // namespace

Literal::Literal(const Term& term) : as_sequences(term.word == "sequences") {
  if (term.kind != Term::Kind::call) {
    shape = flatten(term, numbers.emplace_back());
    return;
  }
  if (!as_sequences) dtype = dtype_in(term);
  for (const Term& item : term.items) {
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
      throw std::invalid_argument(term.word + " has no place for " + to_text({item}));
    }
  }
}

}  // namespace raglan::docgen

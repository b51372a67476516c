// What a picture shows: the values of real tensors, their colours, and where each row went.
#pragma once

#include <raglan/tensor.h>

#include <optional>
#include <string>
#include <vector>

#include "generators/interface/schema/page.h"

namespace raglan::docgen {

using Labels = std::vector<std::string>;

/// The input or the output side of a picture: one tensor, a tensor list, or several named tensors.
struct Side {
  Side(std::string name, const Tensor& tensor) : name(std::move(name)), tensors{tensor} {}
  Side(std::string name, TensorList list);
  Side(Labels names, TensorList several) : tensors(std::move(several)), labels(std::move(names)) {}

  std::string name;
  TensorList tensors;
  Labels labels;  ///< One label for each tensor. Empty for a single tensor.
};

/// The colour of a value that comes from no input row, such as padding.
inline constexpr int no_colour = -1;

struct Cell {
  std::string text;
  int colour;  ///< The index of the cell's sequence, or of its row if there is no LoD.

  bool operator==(const Cell&) const = default;
};

/// The rows of one side. If the side has several tensors, their rows are concatenated.
struct Column {
  Side side;
  std::vector<std::vector<Cell>> rows;
};

/// A line from a row of the first column to a row of the second.
struct Link {
  std::int64_t from, to;
};

struct Scene {
  std::vector<Column> columns;  ///< One or two.
  std::vector<Link> links{};
  std::string caption{};
};

Scene scene_of(const Side& alone);
Scene scene_of(decl::Picture picture, const Side& from, const Side& to);

}  // namespace raglan::docgen
